#include "pool/instance/template.h"

#include "pool/store/find.h"

void template_clear(Template *template) {
  objects_unload(&template->objects);
  ref_map_clear(&template->types);
  origin_list_clear(&template->members);
  *template = (Template){template->store};
}

void template_choose(Template *template, Ref root) {
  if (template->root != root) template_clear(template);
  template->root = root;
}

int template_type_of(Template *template, Ref ref, const Pool **type) {
  Object *object;
  bool added;
  TRY(REF_MAP_ADD(&template->types, ref, &object, &added));
  if (added) TRY(object_find(template->store, ref, object));
  *type = object->type;
  return SQLITE_OK;
}

/* A shared object may be large, so its type is found before it is read. */
int template_want(Template *template, Ref ref) {
  const Pool *type = catalog_family(template->store->catalog, ref);
  if (type && type->has_subtypes) TRY(template_type_of(template, ref, &type));
  if (!type || type->copy != COPY_FIELDS) return SQLITE_OK;
  LoadedObject *object;
  return REF_MAP_ADD(&template->objects, ref, &object, NULL);
}

int template_read(Template *template) {
  int first = template->loaded;
  if (first == template->objects.count) return SQLITE_OK;
  template->loaded = template->objects.count;
  TRY(objects_load(template->store, &template->objects, first));
  return origins_find_all(template->store, &template->objects, first, &template->members);
}
