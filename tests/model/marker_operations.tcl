# The random operations of pools.test that concern markers.tcl.

set marked_pools {plain counted sole}
set marker_weights {do_toggle_marker 4 do_reparent 7 do_add_under 3 do_reparent_rows 2 do_search 1}

# The change that gives POOL the marker NAME if it lacks it, and otherwise takes it away.
proc marker_change {pool name} {
  set adds [expr {![has_marker $pool $name]}]
  switch $name {
    up { return [expr {$adds ? "ADD up WEAK $pool INVERSE many" : "DROP up"}] }
    index { return "[expr {$adds ? "ADD" : "DROP"}] INDEX(peer, n)" }
  }
  set field [string map {indexed peers} $name]
  set change "MODIFY $field [dict get {one REF many REF[] peer WEAK peers WEAK[]} $field]"
  if {[has_marker $pool $field] != ($name eq $field)} {
    append change " ON REMOVE " [expr {$field in $::list_fields ? "DROP" : "NULL"}]
  }
  if {$field eq "peers" && [has_marker $pool indexed] != ($name eq "indexed")} { append change " INDEXED" }
  return $change
}

proc do_toggle_marker {{pool ""} {name ""}} {
  if {$pool eq ""} {
    lassign [list [pick $::marked_pools] [pick {one many peer peers indexed index up up}]] pool name
  }
  both "SELECT pool_alter('$pool', '[marker_change $pool $name]') IS NOT 0" {
    model_toggle_marker $pool $name
    expr 1
  }
}

proc add_every_marker {} {
  foreach pool $::marked_pools {
    foreach name {one many peer peers index up} { do_toggle_marker $pool $name }
  }
}

proc some_parent {pool} { expr {[below 6] ? [some_ref $pool] : "NULL"} }

proc do_reparent {} {
  set pool [pick $::marked_pools]
  lassign [list [some_ref $pool] [some_parent $pool]] ref to
  both "SELECT pool_set($ref, 'up', $to)" { model_reparent $ref $to }
}

proc do_add_under {} {
  set type [pick [list fancy {*}$::marked_pools]]
  set to [some_parent [dict get $::types $type root]]
  both "INSERT INTO ${type}(up) VALUES($to); SELECT last_insert_rowid()" { model_add_under $got $type $to }
}

# UPDATE ... FROM reads and may write every column, so an open access would be in its way.
proc do_reparent_rows {} {
  lassign [list [pick $::marked_pools] [pick {1 2 3 4}]] pool n
  if {![has_marker $pool up]} return
  set to [some_parent $pool]
  set from [expr {[lent_objects *] eq "" && [part consumed] eq "" && [below 2] ? "FROM (VALUES(1))" : ""}]
  both "UPDATE $pool SET up = $to $from WHERE n = $n" { each_row $pool $n ref { model_reparent $ref $to } }
}

# Which rows a search reads depends on its plan, and so does whether a mutable loan is in its way.
proc do_search {} {
  if {[part mutable] ne ""} return
  set pool [pick $::marked_pools]
  set ref [some_ref $pool]
  set peer [expr {[alive $ref] && "peer" in [trait $ref fields] ? [value_of $ref peer] : "NULL"}]
  both "SELECT coalesce(group_concat(ref, ' '), '') FROM (SELECT ref FROM $pool WHERE peer IS $peer ORDER BY n, ref)" {
    model_sorted_by_n $pool $peer
  }
}

proc compare_parents {connection} {
  set parents [parents]
  foreach marker [dict keys [part markers] {* up}] {
    set pool [lindex $marker 0]
    set expected [lmap ref [objects_of $pool] { parent_of $ref $parents }]
    set found [lmap ref [objects_of $pool] {
      $connection onecolumn "SELECT quote(up) FROM $pool WHERE ref = [reader_of $connection $ref up]"
    }]
    require {$found eq $expected} {$connection has $pool.up {$found}, and the model {$expected}}
  }
}
