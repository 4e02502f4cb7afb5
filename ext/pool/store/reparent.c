#include "pool/store/reparent.h"

#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/holders.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/lists.h"
#include "pool/store/read.h"
#include "pool/store/referrers.h"
#include "pool/store/upkeep.h"

static int write_single_ref(Store *store, const Object *holder, const Field *field, Ref target) {
  Value value = ref_value(target);
  TRY(access_check_field(store, holder, field, INTENT_MODIFY));
  TRY(changes_report_field(store, holder, field, value));
  return shadow_reword_error(store->connection, rows_update_field(field, holder->ref, &value));
}

static int leave_holder(Store *store, Ref holder_ref, const Field *field, Ref ref) {
  Object holder;
  bool found;
  TRY(object_require(store, holder_ref, &holder));
  if (field->list) return list_take(store, &holder, field, ref, &found);
  TRY(write_single_ref(store, &holder, field, 0));
  TRY(link_detach(store, field, ref));
  return field->kind == FIELD_STRONG ? holders_hand_over(store, ref) : SQLITE_OK;
}

/* A dead ref does not take up a single field. */
static int join_holder(Store *store, const Object *holder, const Field *field, Ref ref) {
  if (field->list) return list_insert(store, holder, field, ref, NULL);
  Cell cell = {0};
  Object occupant;
  TRY(object_read_cell(store, holder, field, &cell));
  Ref occupant_ref = cell_ref(&cell);
  cell_clear(&cell);
  TRY(object_find(store, occupant_ref, &occupant));
  if (occupant.type) {
    return fail_with(store->connection, SQLITE_CONSTRAINT,
                     "%s of %lld is taken by %s %lld; move that out first", field->label,
                     holder->ref, occupant.type->name, occupant.ref);
  }
  TRY(link_attach(store, field, ref, 1, false));
  return write_single_ref(store, holder, field, ref);
}

static int require_holder(Store *store, const Field *inverse, Ref ref, Object *holder) {
  TRY(link_attach(store, inverse, ref, 1, false)); /* only checks the type, the ref being weak */
  int rc = object_require(store, ref, holder);
  if (rc == SQLITE_ERROR) {
    error_prefix(store->connection, rc, "%s needs a live object", inverse->label);
  }
  TRY(rc);
  if (inverse->inverse_of) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CORRUPT_VTAB, "%s is the INVERSE of no field",
                   inverse->label);
}

static int move_to_holder(Store *store, Ref ref, const Field *inverse, Ref to) {
  const Field *field = inverse->inverse_of;
  Object holder = {0};
  if (to) TRY(require_holder(store, inverse, to, &holder));
  if (!field) return SQLITE_OK;
  Referrers from = {0};
  bool is_there = false;
  int rc = referrers_load(store, field, ref, &from);
  for (int i = 0; i < from.count && rc == SQLITE_OK; i++) {
    if (from.at[i].holder == to) {
      is_there = true;
    } else {
      rc = leave_holder(store, from.at[i].holder, field, ref);
    }
  }
  sqlite3_free(from.at);
  TRY(rc);
  if (to && !is_there) TRY(join_holder(store, &holder, field, ref));
  return upkeep_note_moved(store, ref);
}

static int move_as_given(Store *store, Ref ref, const Record *record, bool null_takes) {
  assert(store->write_depth > 0);
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    const Cell *cell = &record->cells[i];
    if (!field->inverse_name || !cell_is_given(cell)) continue;
    if (null_takes || cell_ref(cell)) TRY(move_to_holder(store, ref, field, cell_ref(cell)));
  }
  return SQLITE_OK;
}

int reparent(Store *store, Ref ref, const Record *record) {
  return move_as_given(store, ref, record, true);
}

int reparent_new(Store *store, Ref ref, const Record *record) {
  return move_as_given(store, ref, record, false);
}
