# What the tests of other platforms share.
source [file dirname [info script]]/../packages/outside.tcl

set ports $project/tests/ports
set node_tools $build/node/node_modules
set python [setting PYTHON /usr/bin/python3]

# Makes the scratch folder an npm project that has these tarballs, and the tests' own modules.
proc npm_project {args} {
  write_text package.json {{"private": true}}
  if {$args ne ""} { run npm install --offline --cache $::scratch/cache {*}$args }
  file mkdir node_modules
  file link node_modules/playwright-core $::node_tools/playwright-core
  file copy {*}[glob $::ports/*.mjs] .
}

# What a Windows program prints. Under wine, Python starts only if its three streams are pipes.
proc wine {args} {
  run true | wine {*}$args
}

# The file of a target's library.
proc library {target} {
  glob $::build/$target/copyext.{dll,dylib,so}
}
