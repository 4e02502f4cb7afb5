# The model's rules for mutable loans, and the random operations of pools.test that use them.
#
# The model's part `mutable` has {REF FIELD} for each loan. FIELD is "" if it lends the whole object.

set mutable_weights {do_borrow_mut 3 do_through_loan 10}

# The loan that the running call was given in place of a ref.
set loan_in_use ""

# The loans that overlap FIELD of REF, or any of it if FIELD is "".
proc mutable_loans_on {ref field} {
  lmap {loan place} [part mutable] {
    lassign $place lent lent_field
    if {$lent ne $ref || ($field ne "" && $lent_field ni [list "" $field])} continue
    set loan
  }
}

proc need_not_lent {ref field} {
  if {[without [mutable_loans_on $ref $field] $::loan_in_use] ne ""} { refuse "mutably borrowed" }
}

# The objects that have a loan of either kind: on the whole of them, or with `*` on any part.
proc lent_objects {{fields ""}} {
  concat [dict values [part loans]] [lmap place [dict values [part mutable]] {
    expr {[string match $fields [lindex $place 1]] ? [lindex $place 0] : [continue]}
  }]
}

proc model_borrow_mut {ref field loan} {
  need_field $ref [expr {$field eq "" ? "n" : $field}]
  need_readable $ref $field
  need_writable $ref $field
  dict set ::model mutable $loan [list $ref $field]
  return $loan
}

proc do_borrow_mut {} {
  lassign [list [some_ref] [pick {"" "" n one many}]] ref field
  both "SELECT pool_borrow_mut($ref[expr {$field eq "" ? "" : ", '$field'"}])" {
    if {$::savepoints eq ""} { refuse "no transaction" }
    model_borrow_mut $ref $field $got
  }
}

# A write that names its object by a loan. It may be to a field that the loan does not cover.
proc do_through_loan {} {
  set loan [pick [dict keys [part mutable]]]
  if {$loan eq ""} return
  lassign [dict get [part mutable] $loan] ref field
  if {$field eq "" || [below 4] == 0} { set field [pick [trait $ref fields]] }
  set values [list $field [some_value $field]]
  set item [some_value one]
  set ::loan_in_use $loan
  switch [pick [list set update {*}[expr {$field in $::list_fields ? "insert" : ""}] \
                  {*}[expr {$field in {one many} ? "consume" : ""}]]] {
    set {
      both "SELECT pool_set($loan, [each_value $values {'%s', %s}]) IS NOT 0" { model_set $ref $values; expr 1 }
    }
    update {
      both "UPDATE [type_of $ref] SET [each_value $values {%s = %s}] WHERE ref = $loan" { model_set $ref $values; list }
    }
    insert {
      both "SELECT pool_insert($loan, '$field', $item) IS NOT 0" { model_insert $ref $field $item NULL; expr 1 }
    }
    consume {
      both "SELECT pool_consume($loan, '$field')" { shown $field [model_consume $ref $field] }
    }
  }
  set ::loan_in_use ""
}

# What SQL must say for REF to read its FIELD. If that is a loan, REF itself must be refused.
proc reader_of {connection ref field} {
  set loan [mutable_loans_on $ref $field]
  if {$loan eq ""} { return $ref }
  set refusal [error_of {SELECT pool_get($ref, $field)} $connection]
  require {[string match "*mutably borrowed*" $refusal]} {reading $ref.$field gave $refusal}
  return $loan
}
