# What the package tests share. They work in a scratch folder that holds the main job's files, and
# nothing else of the checkout.
source [file dirname [info script]]/../support/harness.tcl

set build [file dirname $extension]
set dist [setting COPYEXT_DIST $build/dist]
unset -nocomplain env(LD_LIBRARY_PATH)

# For the builds that tests start from scratch. The packages in $dist are the optimized ones.
set env(CFLAGS) -O0

proc write_text {path text} {
  file mkdir [file dirname $path]
  set channel [open $path w]
  try { puts $channel $text } finally { close $channel }
}

# What a command prints, on either stream. Its failure is an error.
proc run {args} {
  exec {*}$args 2>@1
}

# SCRIPT gives exactly RESULT.
proc verify {name script result args} {
  uplevel #0 [list test $name "" -body $script -result $result {*}$args]
}

# The LANGUAGE blocks of a page of the manual as one program, and the output that the page shows.
proc page_example {tree page language} {
  # The release has its pages in docs/ itself.
  lassign [glob $tree/docs/guides/$page $tree/docs/$page] path
  set fence [format {```%s\n((?:(?!```).)*)```(?:\s*```text\n((?:(?!```).)*)```)?} $language]
  foreach {block code output} [regexp -all -inline $fence [read_text $path]] {
    append program $code
    append expected $output
  }
  list $program [string trim $expected]
}

# The names of the symbols that nm lists with these arguments.
proc symbols {args} {
  lsort [split [exec nm --just-symbols {*}$args] \n]
}

# What a shared library needs, besides the C library.
proc needs {library} {
  set found [regexp -all -inline {NEEDED\s+(\S+)} [exec objdump -p $library]]
  lmap {line name} $found { if {[string match libc.so* $name]} continue; set name }
}

# The examples of both trees must work with today's packages.
set trees [list today $project released $release]

regexp {COPYEXT_VERSION "(.*?)"} [read_text $project/ext/copyext.h] -> version

# What examples/scene.sql prints in the shell, and what its counterparts in each language print.
set shell_scene [string trim [read_text $project/tests/docs/expected/scene.txt]]
set scene_files {sql/gltf.sql examples/scene.gltf}
set released_scene_files [lmap path $scene_files { file join $release $path }]
set host_scene "spawned 3: nodes 18, meshes 1
despawned 1: objects 8
its node refs: 6, slots reused 6, alive 0"

cd $scratch
file mkdir sql examples
foreach path [list {*}$scene_files examples/scene.sql] { file copy $project/$path $path }
