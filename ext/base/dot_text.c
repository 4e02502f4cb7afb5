#include "base/dot_text.h"

#include "base/text.h"

enum { DOT_MOST_LABEL_BYTES = 40 };

/* What stands for the character at TEXT in an HTML-like label, or NULL for itself. */
static const char *dot_escape(const char *text, int width) {
  switch (*text) {
  case '&': return "&amp;";
  case '<': return "&lt;";
  case '>': return "&gt;";
  case '"': return "&quot;";
  case ']': return "&#93;";
  case '\\': return "\\\\";
  case '\n': return "&#8629;";
  case '\t': return " ";
  default: return width > 0 && text_is_visible(text, width) ? NULL : "&#65533;";
  }
}

void dot_write_text(sqlite3_str *dot, const Value *text) {
  int shown = text_cut(text->bytes, text->size, DOT_MOST_LABEL_BYTES);
  for (int at = 0; at < shown;) {
    int width = text_character_size(text->bytes + at, shown - at);
    const char *escaped = dot_escape(text->bytes + at, width);
    sqlite3_str_append(dot, escaped ? escaped : text->bytes + at,
                       escaped ? (int)strlen(escaped) : width);
    at += width > 0 ? width : 1;
  }
  if (shown < text->size) sqlite3_str_appendall(dot, "&#8230;");
}

void dot_write_name(sqlite3_str *dot, Value name) {
  dot_write_text(dot, &name);
  if (name.size == 0) sqlite3_str_appendall(dot, "''");
}
