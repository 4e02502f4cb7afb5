# Prints the sources as one C file: every header, each after those it includes, then every source.
# Usage: tclsh amalgamate.tcl 'INCLUDE_FOLDER...' SOURCE...
#
# The files then share one scope, so no two may use the same name for a static function, a type or a
# macro. The program that links them has names of its own, so what a header declares is hidden: a
# function becomes static, and a variable gets the prefix copyext_.

set public_header copyext.h
set sources [lassign $argv folders]
set headers {}

proc read_text {path} {
  set channel [open $path]
  fconfigure $channel -encoding utf-8
  try { return [read $channel] } finally { close $channel }
}

proc locate {name includer} {
  foreach folder [list [file dirname $includer] {*}$::folders] {
    if {[file exists $folder/$name]} { return $folder/$name }
  }
  error "$includer includes $name, which is in none of: $::folders"
}

# Fills text(PATH), without its includes, and adds each header to `headers` after those it needs.
proc load_file {path} {
  if {[info exists ::text($path)]} return
  set ::text($path) ""
  foreach line [split [read_text $path] \n] {
    if {![regexp {^#include "([^"]+)"} $line -> name]} {
      append ::text($path) $line \n
    } elseif {[file extension $name] ne ".h"} {
      append ::text($path) [read_text [locate $name $path]]
    } elseif {$name ne $::public_header} {
      load_file [locate $name $path]
    }
  }
  if {[file extension $path] eq ".h"} { lappend ::headers $path }
}

# A compiler refuses the other duplicates, but of a macro it only warns.
proc refuse_duplicate_macros {path} {
  foreach {line macro} [regexp -all -inline -line {^#define (\w+)} $::text($path)] {
    if {[info exists ::definer($macro)] && $::definer($macro) ne $path} {
      error "$::definer($macro) and $path both define $macro"
    }
    set ::definer($macro) $path
  }
}

# clang-format starts each declaration of HEADER, and nothing inside one, at the left margin.
proc with_names_hidden {header} {
  foreach declaration [regexp -all -inline -lineanchor {^extern [^;]*;} $header] {
    foreach {match name} [regexp -all -inline {(\w+)(?:\[\w*\])?[,;]} $declaration] {
      set header "#define $name copyext_$name\n$header"
    }
  }
  # Functions that are declared through a typedef, as in "Visitor first, second;".
  regsub -all -line {^[A-Z]\w* \w+[,;]} $header {COPYEXT_PRIVATE &} header
  regsub -all -line {^(?!typedef |static |extern |enum \{|_Static_assert)\w[\w *]*[ *]\w+\(} $header {COPYEXT_PRIVATE &}
}

foreach path $sources { load_file $path }

fconfigure stdout -encoding utf-8
puts "/* All of copyext in one file. It is generated: edit the sources instead.
 * Link it with utf8proc. Define SQLITE_CORE unless it is to be a loadable extension. */
#include \"$public_header\"

#define COPYEXT_PRIVATE static __attribute__((unused))
#define sqlite3_api copyext_sqlite3_api"
foreach path [concat $headers $sources] {
  refuse_duplicate_macros $path
  set code [string trim [regsub -all {\n{3,}} $text($path) \n\n]]
  puts "\n/************** [join [lrange [file split $path] end-1 end] /] **************/"
  puts [expr {$path in $headers ? [with_names_hidden $code] : $code}]
}
