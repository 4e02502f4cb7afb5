/*
** JSON repeats what the graph shares, so sixty small arrays can stand for 2^60 elements. So each
** container is read only once. When it comes again, its text is copied from where it first
** appeared. Such a graph then reaches the limit on size after a few large copies.
*/
#include "pool/dynamic/render.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "pool/store/items.h"

/* A container whose JSON has begun and not ended. */
typedef struct RenderFrame {
  Dynamic container;
  ItemList elements;
  int next;    /* the index in `elements` of the next to write */
  i64 written; /* how many elements are written, holes included */
  int height;  /* how deep its JSON nests, so far */
} RenderFrame;

/* Where a container's JSON first appeared. */
typedef struct RenderedContainer {
  Ref ref;
  int start;
  int size;   /* 0 until its text has ended */
  int height; /* how deep it nests */
} RenderedContainer;

typedef struct Renderer {
  Store *store;
  sqlite3_str *json;
  RefMap met;      /* of RenderedContainer */
  RenderFrame *at; /* a stack, with the innermost container last */
  int count, capacity;
} Renderer;

static int render_check_room(const Renderer *renderer, i64 bytes) {
  TRY(sqlite3_str_errcode(renderer->json));
  if (sqlite3_str_length(renderer->json) + bytes <= DYNAMIC_MOST_JSON_BYTES) return SQLITE_OK;
  return fail_with(renderer->store->connection, SQLITE_TOOBIG,
                   "the JSON would be more than %d bytes, as it repeats whatever is shared; read "
                   "parts by key, or use graph_export",
                   DYNAMIC_MOST_JSON_BYTES);
}

/* Checks and records that JSON which nests HEIGHT deep goes into the innermost open container. */
static int render_nest(Renderer *renderer, int height) {
  if (renderer->count + height > DYNAMIC_MOST_JSON_DEPTH) {
    return fail(renderer->store->connection,
                "the JSON would nest more than %d deep; read parts by key, or use graph_export",
                DYNAMIC_MOST_JSON_DEPTH);
  }
  RenderFrame *frame = renderer->count ? &renderer->at[renderer->count - 1] : NULL;
  if (frame && frame->height <= height) frame->height = height + 1;
  return SQLITE_OK;
}

static int render_again(Renderer *renderer, const RenderedContainer *entry) {
  if (entry->size == 0) {
    return fail(renderer->store->connection,
                "%s %lld contains itself, and JSON cannot show a cycle; use graph_export",
                catalog_family(renderer->store->catalog, entry->ref)->name, entry->ref);
  }
  TRY(render_nest(renderer, entry->height));
  TRY(render_check_room(renderer, entry->size));
  /* The text may move as it grows, so the room is made before the copy. */
  int end = sqlite3_str_length(renderer->json);
  sqlite3_str_appendchar(renderer->json, entry->size, ' ');
  TRY(sqlite3_str_errcode(renderer->json));
  char *text = sqlite3_str_value(renderer->json);
  memcpy(text + end, text + entry->start, (size_t)entry->size);
  return SQLITE_OK;
}

static int render_open(Renderer *renderer, const Dynamic *container) {
  const Object *object = &container->object;
  RenderedContainer *entry;
  TRY(render_nest(renderer, 1));
  TRY(REF_MAP_ADD(&renderer->met, object->ref, &entry, NULL));
  entry->start = sqlite3_str_length(renderer->json);
  sqlite3_str_appendchar(renderer->json, 1, container->kind == KIND_ARRAY ? '[' : '{');
  TRY(ARRAY_RESERVE(renderer));
  RenderFrame *frame = &renderer->at[renderer->count++];
  *frame = (RenderFrame){*container, .height = 1};
  return items_load(dynamic_elements(object->type), object->ref, &frame->elements);
}

/* Writes the holes of an array up to index END. */
static int render_holes(Renderer *renderer, RenderFrame *frame, i64 end) {
  if (end > frame->container.length) end = frame->container.length;
  for (; frame->written < end; frame->written++) {
    json_write_comma(renderer->json);
    sqlite3_str_appendall(renderer->json, "null");
  }
  return render_check_room(renderer, 0);
}

static int render_close(Renderer *renderer, RenderFrame *frame) {
  TRY(render_holes(renderer, frame, frame->container.length));
  sqlite3_str_appendchar(renderer->json, 1, frame->container.kind == KIND_ARRAY ? ']' : '}');
  TRY(render_check_room(renderer, 0));
  RenderedContainer *entry = ref_map_find(&renderer->met, frame->container.object.ref);
  entry->size = sqlite3_str_length(renderer->json) - entry->start;
  entry->height = frame->height;
  item_list_clear(&frame->elements);
  renderer->count--;
  return render_nest(renderer, frame->height);
}

static int render_scalar(Renderer *renderer, DynamicKind kind, const Value *value) {
  if (value_is_null(value)) kind = KIND_UNDEF;
  if (kind == KIND_REF || kind == KIND_BLOB) TRY(render_nest(renderer, 1));
  if (kind == KIND_REF) {
    sqlite3_str_appendf(renderer->json, "{\"$ref\":%lld}", value->integer);
  } else if (kind == KIND_BOOLEAN) {
    sqlite3_str_appendall(renderer->json, value->integer ? "true" : "false");
  } else {
    TRY(render_check_room(renderer, (i64)value->size * (kind == KIND_BLOB ? 2 : 1)));
    TRY(json_write_value(renderer->store->connection, renderer->json, value));
  }
  return SQLITE_OK;
}

static int render_element(Renderer *renderer, Ref ref) {
  const RenderedContainer *entry = ref_map_find(&renderer->met, ref);
  if (entry) return render_again(renderer, entry);
  Dynamic element;
  Value value;
  int rc = dynamic_read(renderer->store, ref, &element, &value);
  if (rc == SQLITE_OK) {
    rc = kind_is_container(element.kind) ? render_open(renderer, &element)
                                         : render_scalar(renderer, element.kind, &value);
  }
  value_clear(&value);
  return rc;
}

static int render_step(Renderer *renderer) {
  RenderFrame *frame = &renderer->at[renderer->count - 1];
  if (frame->next == frame->elements.count) return render_close(renderer, frame);
  const Item *item = &frame->elements.at[frame->next++];
  TRY(render_holes(renderer, frame, item->position));
  frame->written++;
  if (frame->container.kind == KIND_ARRAY) {
    json_write_comma(renderer->json);
  } else {
    TRY(json_write_key(renderer->store->connection, renderer->json, &item->key));
  }
  return render_element(renderer, item->ref);
}

int render_dynamic(Store *store, Ref ref, Value *value) {
  Dynamic root;
  TRY(dynamic_read(store, ref, &root, value));
  if (!kind_is_container(root.kind)) return SQLITE_OK;
  value_clear(value);
  Renderer renderer = {store, sqlite3_str_new(store->connection->db)};
  int rc = render_open(&renderer, &root);
  while (rc == SQLITE_OK && renderer.count > 0)
    rc = render_step(&renderer);
  for (int i = 0; i < renderer.count; i++)
    item_list_clear(&renderer.at[i].elements);
  sqlite3_free(renderer.at);
  ref_map_clear(&renderer.met);
  return json_finish(renderer.json, rc, value);
}
