/* Spawns instances of a glTF scene, despawns one, and tries its old refs, with copyext linked in.
 * Build: cc scene.c $(pkg-config --cflags --libs copyext) -o scene
 * Usage: ./scene sql/gltf.sql examples/scene.gltf */
#include <copyext.h>
#include <stdio.h>

static const char game[] =
    "CREATE TEMP TABLE instance AS"
    "  SELECT key, deep_copy(ref) AS root FROM gltf_root, json_each('[1, 2, 3]');"
    "CREATE TEMP TABLE part AS"
    "  WITH RECURSIVE reached(key, ref) AS ("
    "    SELECT i.key, value FROM instance AS i, json_each(pool_get(i.root, 'nodes')) UNION"
    "    SELECT r.key, value FROM reached AS r, json_each(pool_get(r.ref, 'children')))"
    "  SELECT * FROM reached;"
    "SELECT format('spawned 3: nodes %d, meshes %d', count(DISTINCT ref),"
    "              (SELECT count(*) FROM mesh)) FROM part;"
    "INSERT INTO copyext_run SELECT deep_remove(root) FROM instance WHERE key = 1;"
    "SELECT format('despawned 1: objects %d', last_insert_rowid());"
    "INSERT INTO instance SELECT 3, deep_copy(ref) FROM gltf_root;"
    "SELECT format('its node refs: %d, slots reused %d, alive %d', count(*),"
    "              sum(ref_slot(ref) IN (SELECT ref_slot(ref) FROM node)), sum(pool_alive(ref)))"
    "  FROM part WHERE key = 1;";

/* The file's text, for sqlite3_free, or NULL. */
static char *read_text(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    return NULL;
  }
  sqlite3_str *text = sqlite3_str_new(NULL);
  char buffer[4096];
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;) {
    sqlite3_str_append(text, buffer, (int)size);
  }
  fclose(file);
  if (sqlite3_str_length(text) == 0) fprintf(stderr, "%s: nothing could be read\n", path);
  return sqlite3_str_finish(text);
}

static int print_row(void *unused, int count, char **values, char **names) {
  return puts(values[0]) < 0;
}

static int play(sqlite3 *db, const char *loader, const char *scene) {
  char *sql = sqlite3_mprintf("CREATE TEMP TABLE gltf AS SELECT %Q AS document; %s", scene, loader);
  int rc = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc == SQLITE_OK ? sqlite3_exec(db, game, print_row, NULL, NULL) : rc;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: scene GLTF.SQL SCENE.GLTF\n");
    return 2;
  }
  char *loader = read_text(argv[1]);
  char *scene = read_text(argv[2]);
  sqlite3 *db = NULL;
  int rc = SQLITE_CANTOPEN;
  if (loader && scene) {
    /* Every connection opened from here on has copyext. */
    rc = sqlite3_auto_extension((void (*)(void))sqlite3_copyext_init);
    if (rc == SQLITE_OK) rc = sqlite3_open(":memory:", &db);
    if (rc == SQLITE_OK) rc = play(db, loader, scene);
    if (rc != SQLITE_OK) fprintf(stderr, "scene: %s\n", sqlite3_errmsg(db));
  }
  sqlite3_close(db);
  sqlite3_free(loader);
  sqlite3_free(scene);
  return rc != SQLITE_OK;
}
