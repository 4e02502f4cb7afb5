#include "rows/target/left_out.h"

#include "base/memory.h"
#include "base/table_position.h"

static bool names_table_left_out(const Definitions *all, Token token) {
  const Definition *table = definitions_table(all, token);
  return table && table->is_left_out;
}

static bool code_needs_pools(const Definitions *all, const Definition *code,
                             const PoolNames *pools) {
  TablePosition position = {0};
  for (Token token = token_after(code->spelling); token.kind != TOKEN_END;
       token = token_after(token)) {
    bool is_table = position.is_read || position.is_written;
    if (is_table && names_table_left_out(all, token)) return true;
    bool is_call = is_table ? !definitions_table(all, token) : token_is(token_after(token), "(");
    if (is_call && pools->has_function(token)) return true;
    table_position_advance(&position, token);
  }
  return false;
}

static bool is_on_table_left_out(const Definitions *all, const Definition *definition) {
  for (int i = 0; i < all->count; i++) {
    const Definition *table = &all->at[i];
    if (table->is_left_out && table->kind != DEFINES_TRIGGER &&
        sqlite3_stricmp(table->name, definition->table) == 0)
      return true;
  }
  return false;
}

static bool definition_needs_pools(const Definitions *all, const Definition *definition,
                                   const PoolNames *pools) {
  if (definition->kind == DEFINES_TABLE) return false;
  if (definition->kind == DEFINES_VIRTUAL_TABLE)
    return names_table_left_out(all, definition_content(definition));
  if (is_on_table_left_out(all, definition)) return true;
  return definition->kind >= DEFINES_VIEW && code_needs_pools(all, definition, pools);
}

int definitions_leave_out_pools(Definitions *all, const PoolNames *pools) {
  bool left_out_more = false;
  for (Definition *table = all->at; table != ARRAY_END(all); table++) {
    if (table->kind > DEFINES_VIRTUAL_TABLE) continue;
    TRY(pools->has_table(pools->context, all->schema, table->name, &table->is_left_out));
    left_out_more |= table->is_left_out;
  }
  while (left_out_more) {
    left_out_more = false;
    for (Definition *each = all->at; each != ARRAY_END(all); each++) {
      if (each->is_left_out || !definition_needs_pools(all, each, pools)) continue;
      each->is_left_out = left_out_more = true;
    }
  }
  return SQLITE_OK;
}
