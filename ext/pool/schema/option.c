#include "pool/schema/option.h"

#include "base/name.h"

static const char *const option_names[] = {"copy",      "on_copy", "after_copy", "on_remove",
                                           "on_change", "extends", "final",      "copy_owner",
                                           "history",   "arrays",  "lifetime",   NULL};

const char *option_name(Option option) {
  return option_names[option];
}

const char *const *option_choices(Option option) {
  static const char *const copy[] = {"fields", "share", "never", NULL};
  static const char *const no_or_yes[] = {"no", "yes", NULL};
  static const char *const copy_owner[] = {"self", "parent", NULL};
  static const char *const lifetime[] = {"manual", "counted", "unique", "traced", NULL};
  static const char *const arrays[] = {"vector", "deque", NULL};
  static const char *const *const choices[OPTION_COUNT] = {
      [OPTION_COPY] = copy,         [OPTION_FINAL] = no_or_yes,   [OPTION_COPY_OWNER] = copy_owner,
      [OPTION_LIFETIME] = lifetime, [OPTION_HISTORY] = no_or_yes, [OPTION_ARRAYS] = arrays};
  return choices[option];
}

static int refuse_choice(Connection *connection, const char *what, const char *text,
                         const char *const *choices) {
  sqlite3_str *list = sqlite3_str_new(NULL);
  for (int i = 0; choices[i]; i++) {
    sqlite3_str_appendf(list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
  }
  return fail(connection, "unknown %s \"%s\"; use %z", what, text, sqlite3_str_finish(list));
}

int option_find(Connection *connection, const char *name, Option *option) {
  int index = name_index(option_names, name, (int)strlen(name));
  *option = index < 0 ? OPTION_COPY : index;
  return index < 0 ? refuse_choice(connection, "option", name, option_names) : SQLITE_OK;
}

int option_find_choice(Connection *connection, Option option, const char *text, int *choice) {
  static const char *const booleans[] = {"false", "true", "off", "on", "0", "1", NULL};
  const char *const *choices = option_choices(option);
  *choice = choices ? name_index(choices, text, (int)strlen(text)) : 0;
  if (*choice < 0 && (option == OPTION_FINAL || option == OPTION_HISTORY)) {
    *choice = name_index(booleans, text, (int)strlen(text)) % 2;
  }
  return *choice >= 0 ? SQLITE_OK : refuse_choice(connection, option_names[option], text, choices);
}
