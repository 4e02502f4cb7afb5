# A model of pools, written for plainness: it counts holders afresh and walks whole graphs.
#
# All of its state is the dict `model`, so a savepoint is a copy of that. An operation that copyext
# must refuse calls `refuse`. The model cannot foresee new refs: it is handed copyext's, and checks
# that they are new.

# Each type's root, lifetime, way of being copied, whether it logs removals, and fields.
set common_fields {n one many peer peers kept}
set types [subst {
  plain   {root plain   life manual  copy fields logs 0 fields {$common_fields}}
  counted {root counted life counted copy fields logs 1 fields {$common_fields}}
  fancy   {root counted life counted copy fields logs 1 fields {$common_fields part rival}}
  sole    {root sole    life unique  copy fields logs 0 fields {$common_fields}}
  traced  {root traced  life traced  copy fields logs 1 fields {$common_fields}}
  shared  {root shared  life counted copy share  logs 0 fields {n one peer}}
  hooked  {root hooked  life counted copy hook   logs 0 fields {n one peer}}
  locked  {root locked  life manual  copy never  logs 0 fields {n one}}
  keyed   {root keyed   life manual  copy fields logs 0 fields {n one many}}
}]
set strong_fields {one many kept part}
set list_fields {many peers}
set field_targets {part counted rival fancy}

# A field's value is a list of refs, or for `n` of numbers: one long unless it is a list field.
# `issued` has the root pool of every ref ever issued, and `slots` the latest ref of each slot.
set empty_model {objects {} retains {} consumed {} loans {} mutable {} issued {} slots {} logged {} markers {}}
source [file dirname [info script]]/markers.tcl
source [file dirname [info script]]/mutable_loans.tcl

proc refuse {why} { throw REFUSED $why }
proc part {name} { dict get $::model $name }
proc alive {ref} { dict exists $::model objects $ref }
proc type_of {ref} { dict get $::model objects $ref type }
proc trait {ref name} { dict get $::types [type_of $ref] $name }
proc is_a {type pool} { expr {$pool in [list $type [dict get $::types $type root]]} }
proc value_of {ref field} { dict get $::model objects $ref $field }
proc is_consumed {ref field} { dict exists $::model consumed [list $ref $field] }
proc blank {field} { expr {$field in $::list_fields ? "" : "NULL"} }

proc objects_of {pool} {
  lsort -integer [lmap ref [dict keys [part objects]] {
    if {![is_a [type_of $ref] $pool]} continue
    set ref
  }]
}

# The live objects that REF holds, once for each time, through any field but those in EXCEPT.
proc held_by {ref {except {}}} {
  set targets {}
  dict for {field value} [dict get $::model objects $ref] {
    if {$field ni $::strong_fields || $field in $except || [is_consumed $ref $field]} continue
    foreach target $value { if {[alive $target]} { lappend targets $target } }
  }
  return $targets
}

# The number of holders of each object that has any, leaving out the objects in IGNORED.
proc holders {{ignored {}}} {
  set counts {}
  foreach ref [part retains] { dict incr counts $ref }
  foreach ref [dict keys [part objects]] {
    if {$ref in $ignored} continue
    foreach target [held_by $ref] { dict incr counts $target }
  }
  return $counts
}

# ROOTS and all that they reach, not going through the fields EXCEPT nor to those that STOPS.
proc reach {roots {except {}} {stops {apply {ref { expr 0 }}}}} {
  set reached [lsort -unique $roots]
  for {set i 0} {$i < [llength $reached]} {incr i} {
    foreach target [held_by [lindex $reached $i] $except] {
      if {$target ni $reached && ![{*}$stops $target]} { lappend reached $target }
    }
  }
  return $reached
}

proc is_shared {ref} { expr {[trait $ref copy] eq "share"} }

proc need_field {ref field} {
  if {![alive $ref]} { refuse removed }
  if {$field ni [trait $ref fields]} { refuse "no such field" }
}

# With no FIELD, the whole object.
proc need_readable {ref {field ""}} {
  foreach each [expr {$field eq "" ? {one many} : $field}] {
    if {[is_consumed $ref $each]} { refuse consumed }
  }
  need_not_lent $ref $field
}

proc need_writable {ref field} {
  need_not_lent $ref $field
  if {$ref in [dict values [part loans]]} { refuse borrowed }
}

proc need_no_access {pool} {
  foreach ref [concat [lent_objects *] [lmap a [dict keys [part consumed]] { lindex $a 0 }]] {
    if {[trait $ref root] eq $pool} { refuse "open access" }
  }
}

proc need_open_pool {type} {
  foreach ref [lent_objects] {
    if {[trait $ref root] eq [dict get $::types $type root]} { refuse "pool borrowed" }
  }
}

# A ref that the field has already (it is among OLD) is never an obstacle.
proc need_fit {field refs {old {}}} {
  foreach ref $refs {
    if {$field eq "n" || $ref eq "NULL" || $ref in $old} continue
    if {![alive $ref] && $field in $::strong_fields} { refuse "dead target" }
    if {![dict exists $::field_targets $field]} continue
    set pool [dict get $::field_targets $field]
    if {[alive $ref] ? ![is_a [type_of $ref] $pool]
                     : [dict get $::model issued $ref] ni {counted dropped}} { refuse "wrong type" }
  }
}

proc create {ref type values} {
  need_open_pool $type
  require {![dict exists $::model issued $ref]} {$ref was issued twice}
  set root [dict get $::types $type root]
  dict set ::model issued $ref $root
  dict set ::model slots $root [one {ref_slot($ref)}] $ref
  set object [list type $type]
  foreach field [dict get $::types $type fields] { lappend object $field [blank $field] }
  dict set ::model objects $ref [dict merge $object $values]
}

proc destroy {ref} {
  need_readable $ref
  if {$ref in [lent_objects *]} { refuse borrowed }
  need_open_pool [type_of $ref]
  if {[trait $ref logs]} { dict lappend ::model logged $ref }
  dict set ::model retains [lsearch -all -inline -not -exact [part retains] $ref]
  dict unset ::model objects $ref
}

proc write {ref field value} {
  need_writable $ref $field
  dict unset ::model consumed [list $ref $field]
  dict set ::model objects $ref $field $value
}

proc holder_of_key {n except} {
  foreach ref [objects_of keyed] {
    if {$n ne "NULL" && $ref ne $except && [value_of $ref n] eq $n} { return $ref }
  }
}

# Runs BODY as one call, or one row of DML: then come the frees and the checks. BODY may set
# `spared` to the objects that it hands to the caller.
proc as_call {body} {
  upvar 1 spared spared
  set spared {}
  set were_held [holders]
  set old_parents [parents]
  set result [uplevel 1 $body]
  while 1 {
    set counts [holders]
    set orphans [lmap ref [dict keys $were_held] {
      if {![alive $ref] || [dict exists $counts $ref] || $ref in $spared} continue
      if {[trait $ref life] ni {counted unique}} continue
      set ref
    }]
    if {$orphans eq ""} break
    set were_held [dict merge $were_held $counts]
    foreach ref $orphans { destroy $ref }
  }
  dict for {ref count} $counts {
    if {$count > 1 && [trait $ref life] eq "unique"} { refuse "second holder" }
  }
  foreach ref [objects_of keyed] {
    if {[holder_of_key [value_of $ref n] $ref] ne ""} { refuse "duplicate key" }
  }
  upkeep $old_parents
  return $result
}

proc model_add {made type values {replaces 0}} {
  as_call {
    dict for {field value} $values { need_fit $field $value }
    create $made $type $values
    if {$replaces && $type eq "keyed"} {
      foreach duplicate [holder_of_key [value_of $made n] $made] { destroy $duplicate }
    }
    set made
  }
}

proc model_set {ref values} {
  as_call {
    dict for {field value} $values {
      need_field $ref $field
      need_fit $field $value [value_of $ref $field]
      write $ref $field $value
    }
    set ref
  }
}

proc model_insert {ref field item index} {
  as_call {
    need_field $ref $field
    need_readable $ref $field
    need_fit $field $item
    set items [value_of $ref $field]
    if {$index ne "NULL" && $index > [llength $items]} { refuse "no such index" }
    write $ref $field [linsert $items [string map {NULL end} $index] $item]
    set ref
  }
}

proc model_take {ref field item} {
  as_call {
    need_field $ref $field
    need_readable $ref $field
    set items [value_of $ref $field]
    set at [lsearch -exact $items $item]
    write $ref $field [lreplace $items $at $at]
    set spared $item
    expr {$at < 0 ? "NULL" : $item}
  }
}

proc model_remove {ref} {
  if {![alive $ref]} { return 0 }
  as_call { destroy $ref }
  return 1
}

proc model_retain {ref} {
  as_call {
    need_field $ref n
    dict lappend ::model retains $ref
    set ref
  }
}

proc model_release {ref} {
  if {![alive $ref]} { return 0 }
  set at [lsearch -exact [part retains] $ref]
  if {$at < 0} { refuse "not retained" }
  as_call { dict set ::model retains [lreplace [part retains] $at $at] }
  return 1
}

# PAIRS has copyext's copy of each original.
proc model_deep_copy {root pairs} {
  need_field $root n
  if {[is_shared $root]} { return $root }
  set originals [reach $root kept is_shared]
  set copies {}
  foreach ref $originals {
    need_readable $ref
    if {[trait $ref copy] eq "never"} { refuse "cannot be copied" }
    foreach target [held_by $ref] {
      if {[is_shared $target]} { dict set copies $target $target }
    }
    dict set copies $ref [expr {[dict exists $pairs $ref] ? [dict get $pairs $ref] : [imaginary_ref]}]
  }
  as_call {
    foreach ref $originals {
      set values [dict remove [dict get $::model objects $ref] type]
      dict for {field value} [dict remove $values n] {
        dict set values $field [lmap target $value {
          expr {[dict exists $copies $target] ? [dict get $copies $target]
                : $field eq "kept" && [alive $target] ? $target : "NULL"}
        }]
      }
      create [dict get $copies $ref] [type_of $ref] $values
    }
    dict get $copies $root
  }
}

proc copied_fields {ref} {
  need_field $ref n
  need_readable $ref
  if {[trait $ref copy] ne "fields"} { refuse "not copied field by field" }
  dict remove [dict get $::model objects $ref] type
}

proc model_shallow_copy {ref made} {
  set values [copied_fields $ref]
  as_call { create $made [type_of $ref] $values }
  return $made
}

proc model_copy_into {target source} {
  set values [copied_fields $source]
  if {![alive $target] || [type_of $target] ne [type_of $source]} { refuse "other copy owner" }
  if {$target eq $source} { return $target }
  as_call { dict for {field value} $values { write $target $field $value } }
  return $target
}

proc model_morph {ref type} {
  need_field $ref n
  if {[trait $ref root] ne "counted"} { refuse "other family" }
  if {[type_of $ref] eq $type} { return $ref }
  need_readable $ref
  need_open_pool $type
  as_call {
    set object [dict replace [dict get $::model objects $ref] type $type part NULL rival NULL]
    dict set ::model objects $ref [dict filter $object key type {*}[dict get $::types $type fields]]
    foreach other [objects_of fancy] {
      if {$type ne "fancy" && [value_of $other rival] eq $ref} { refuse "a field needs its type" }
    }
    set ref
  }
}

proc destroy_all {refs} {
  as_call { foreach ref $refs { destroy $ref } }
  llength $refs
}

proc without {refs others} {
  lmap ref $refs {
    if {$ref in $others} continue
    set ref
  }
}

proc model_deep_remove {root} {
  if {![alive $root]} { return 0 }
  set members [reach $root kept is_shared]
  foreach ref $members { need_readable $ref }
  set held_outside [without [dict keys [holders $members]] $root]
  set anchors [without $held_outside [without $held_outside $members]]
  set stops [list apply {{others ref} { expr {$ref ni $others} }} [without $members $root]]
  destroy_all [without $members [reach $anchors {} $stops]]
}

proc model_collect {} {
  set roots [concat [part retains] [lent_objects *]]
  foreach access [dict keys [part consumed]] {
    lappend roots [lindex $access 0] {*}[lmap ref [value_of {*}$access] {
      if {![alive $ref]} continue
      set ref
    }]
  }
  set all [dict keys [part objects]]
  foreach ref $all { if {[trait $ref life] eq "manual"} { lappend roots $ref } }
  destroy_all [without $all [reach $roots]]
}

proc model_move {ref field} {
  need_field $ref $field
  need_readable $ref $field
  as_call {
    set spared [value_of $ref $field]
    write $ref $field [blank $field]
    set members [reach [lmap target $spared {
      if {![alive $target] || [is_shared $target]} continue
      set target
    }] {} is_shared]
    set counts [holders $members]
    foreach member $members {
      need_readable $member
      if {[dict exists $counts $member]} { refuse "held elsewhere" }
    }
    set spared
  }
}

proc model_consume {ref field} {
  need_field $ref $field
  need_readable $ref $field
  need_writable $ref $field
  as_call {
    dict set ::model consumed [list $ref $field] open
    set spared [value_of $ref $field]
  }
}

proc model_borrow {ref loan} {
  need_field $ref n
  need_readable $ref
  dict set ::model loans $loan $ref
  return $loan
}

proc model_drop {pool} {
  destroy_all [objects_of $pool]
  dict for {ref root} [part issued] { if {$root eq $pool} { dict set ::model issued $ref dropped } }
  dict unset ::model slots $pool
}

# Stands in for a ref that copyext did not issue, because it refused the call.
proc imaginary_ref {} {
  expr {525312 + (1 << 48) + [incr ::imaginary_refs] % 1000}
}
