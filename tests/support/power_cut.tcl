# What a power cut may leave on the disk, given the log of disk_log.h. What was synced stays. Of the
# rest, any sectors may be lost, and the others reach the disk in any order.
#
# A disk is a dict from the path of each file to its bytes.

set sector_size 512

# The databases at PATHS as they are now, with their journals. SQLite rebuilds a -shm file.
proc read_disk {paths} {
  set disk {}
  foreach path $paths {
    foreach name [list $path $path-journal $path-wal] {
      if {![file exists $name]} continue
      set channel [open $name rb]
      dict set disk $name [read $channel]
      close $channel
    }
  }
  return $disk
}

# Whether the WAL of the database at PATH has a committed frame with no checksum, at which recovery
# stops. SQLite before 3.50.2 writes those after it has undone a statement that outgrew the cache.
proc wal_lacks_checksum {path} {
  set disk [read_disk [list $path]]
  if {![dict exists $disk $path-wal]} { return 0 }
  set wal [dict get $disk $path-wal]
  set lacks 0
  binary scan $wal {@8 I} page_size
  for {set at 32} {$at < [string length $wal]} {incr at [expr {24 + $page_size}]} {
    binary scan $wal "@$at x4 I x8 W" pages_at_commit checksum
    if {$checksum == 0} { set lacks 1 }
    if {$lacks && $pages_at_commit} { return 1 }
  }
  return 0
}

# A write becomes one for each sector that it touches.
proc by_sector {event} {
  lassign $event kind path offset bytes
  if {$kind ne "write"} { return [list $event] }
  for {set start 0} {$start < [string length $bytes]} {set start $end} {
    set end [expr {$start + $::sector_size - ($offset + $start) % $::sector_size}]
    lappend pieces [list write $path [expr {$offset + $start}] [string range $bytes $start $end-1]]
  }
  return $pieces
}

# Those of the unsynced EVENTS of one file that take effect, in the order in which they do. What
# follows a deletion is another file, which cannot appear while the first has the name.
proc survivors {events} {
  set deletion [lsearch -index 0 $events delete]
  if {$deletion >= 0} {
    if {rand() < 0.5} { return [survivors [lrange $events 0 $deletion-1]] }
    return [list [lindex $events $deletion] {*}[survivors [lrange $events $deletion+1 end]]]
  }
  set share [lindex {0 0.1 0.5 0.5 0.9 1} [expr {int(rand() * 6)}]]
  set timed [lmap piece [concat {*}[lmap event $events { by_sector $event }]] {
    expr {rand() < $share ? [list [expr {rand()}] $piece] : [continue]}
  }]
  lmap pair [lsort -real -index 0 $timed] { lindex $pair 1 }
}

proc replay_event {event} {
  lassign $event kind path offset bytes
  if {$kind eq "delete"} { return [file delete $path] }
  set channel [open $path {RDWR CREAT BINARY}]
  if {$kind eq "truncate"} {
    chan truncate $channel $offset
  } else {
    seek $channel $offset
    puts -nonewline $channel $bytes
  }
  close $channel
}

# Gives the databases at PATHS what a power cut leaves, if they began as DISK and then met EVENTS.
# SEED picks what is lost. No connection may be open.
proc cut_power {paths disk events seed} {
  expr {srand([zlib crc32 $seed])}
  foreach path $paths { file delete $path {*}[glob -nocomplain $path-*] }
  dict for {path bytes} $disk { replay_event [list write $path 0 $bytes] }
  set unsynced {}
  foreach event $events {
    lassign $event kind path
    if {$kind ne "sync"} {
      dict lappend unsynced $path $event
    } elseif {[dict exists $unsynced $path]} {
      foreach synced [dict get $unsynced $path] { replay_event $synced }
      dict unset unsynced $path
    }
  }
  dict for {path pending} $unsynced {
    foreach event [survivors $pending] { replay_event $event }
  }
}
