# The model's rules for ON REMOVE, INVERSE and indexes, which pool_alter adds and takes away.
#
# The model's part `markers` has a key {POOL NAME} for each that a root pool has. NAME is a field
# with ON REMOVE, `indexed` for INDEXED on `peers`, `index` for INDEX(peer, n), or `up` for a field
# that is the INVERSE of `many`. The model does not store `up`: it works it out from the lists.

proc has_marker {pool name} { dict exists $::model markers [list $pool $name] }

# For each object of POOL, the objects of POOL that have it in `many`, once for each time.
proc parents_in {pool} {
  set parents {}
  foreach ref [objects_of $pool] {
    if {[is_consumed $ref many]} continue
    foreach item [value_of $ref many] {
      if {[alive $item] && [is_a [type_of $item] $pool]} { dict lappend parents $item $ref }
    }
  }
  return $parents
}

# The same for all the pools that have `up`.
proc parents {} {
  dict merge {*}[lmap marker [dict keys [part markers] {* up}] { parents_in [lindex $marker 0] }]
}

proc parent_of {ref parents} {
  expr {[dict exists $parents $ref] ? [dict get $parents $ref] : "NULL"}
}

proc clear_dead_refs {} {
  foreach marker [dict keys [part markers]] {
    lassign $marker pool field
    if {$field ni $::common_fields} continue
    foreach ref [objects_of $pool] {
      set value [value_of $ref $field]
      set left [lmap target $value { expr {$target eq "NULL" || [alive $target] ? $target : [continue]} }]
      if {$left eq $value || [is_consumed $ref $field]} continue
      write $ref $field [expr {$left eq "" ? [blank $field] : $left}]
    }
  }
}

# Ends a call, before which the objects had OLD_PARENTS.
proc upkeep {old_parents} {
  clear_dead_refs
  set parents [parents]
  dict for {ref holders} $parents {
    if {[llength $holders] > 1} { refuse "two parents" }
  }
  foreach ref [dict keys $parents] {
    set ancestors {}
    for {} {$ref ne "NULL"} {set ref [parent_of $ref $parents]} {
      if {$ref in $ancestors} { refuse cycle }
      lappend ancestors $ref
    }
  }
  foreach ref [lent_objects] {
    if {[parent_of $ref $parents] ne [parent_of $ref $old_parents]} { need_writable $ref up }
  }
}

# Writes `up` inside a call.
proc move_under {ref to} {
  need_field $ref n
  set pool [trait $ref root]
  if {![has_marker $pool up]} { refuse "no such field" }
  if {$to ne "NULL" && (![alive $to] || ![is_a [type_of $to] $pool])} { refuse "no such parent" }
  need_writable $ref up
  set from [parent_of $ref [parents_in $pool]]
  if {$from eq $to} return
  if {$from ne "NULL"} { write $from many [without [value_of $from many] $ref] }
  if {$to eq "NULL"} return
  need_readable $to many
  write $to many [list {*}[value_of $to many] $ref]
}

proc model_reparent {ref to} {
  as_call {
    move_under $ref $to
    set spared $ref
  }
}

proc model_add_under {made type to} {
  as_call {
    create $made $type {}
    move_under $made $to
    set made
  }
}

proc model_toggle_marker {pool name} {
  need_no_access $pool
  as_call {
    if {[has_marker $pool $name]} {
      dict unset ::model markers [list $pool $name]
    } else {
      dict set ::model markers [list $pool $name] on
    }
  }
}

# The objects of POOL whose `peer` is PEER, in the order of `n` and then of their refs.
proc model_sorted_by_n {pool peer} {
  concat {*}[lmap n {NULL 1 2 3 4} {
    lmap ref [objects_of $pool] {
      if {[value_of $ref peer] ne $peer || [value_of $ref n] ne $n} continue
      set ref
    }
  }]
}
