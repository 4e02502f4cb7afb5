#include "base/name.h"

char name_closing_quote(char open) {
  switch (open) {
  case '[': return ']';
  case '"':
  case '\'':
  case '`': return open;
  default: return 0;
  }
}

static bool bare_name_matches(const char *name, const char *typed, int size) {
  return strlen(name) == (size_t)size && sqlite3_strnicmp(name, typed, size) == 0;
}

bool name_matches(const char *name, const char *typed, int size) {
  if (bare_name_matches(name, typed, size)) return true;
  const char *end = typed + size;
  while (typed < end && *typed == ' ')
    typed++;
  while (typed < end && end[-1] == ' ')
    end--;
  if (end - typed < 2 || end[-1] != name_closing_quote(*typed) || end[-1] == 0) {
    return end - typed < size && bare_name_matches(name, typed, (int)(end - typed));
  }
  char quote = *--end;
  for (typed++; typed < end; typed++, name++) {
    if (*name == 0 || sqlite3_strnicmp(name, typed, 1) != 0) return false;
    if (*typed == quote && *++typed != quote) return false;
  }
  return *name == 0;
}

bool name_matches_qualified(const char *outer, const char *inner, const char *typed, int size) {
  for (int dot = 0; dot < size; dot++) {
    if (typed[dot] == '.' && name_matches(outer, typed, dot) &&
        name_matches(inner, typed + dot + 1, size - dot - 1)) {
      return true;
    }
  }
  return false;
}

int name_index(const char *const *names, const char *typed, int size) {
  for (int i = 0; names[i]; i++) {
    if (name_matches(names[i], typed, size)) return i;
  }
  return -1;
}
