# shellcheck shell=bash
# A class is unloaded while a method is being compiled.
options=(-Xbatch -XX:CompileThreshold=200 -XX:-UsePersistentCache '-XX:CompileCommand=compileonly,worker.Unloader::call'
    '-Xlog:jit*,class+unload')

# The body does not use the class, though it uses one of the same name.
expect_status 0 java "${options[@]}" worker.Unloader 0
expect_line stdout 'unloading class .*Twin'
expect_line stdout 'Unloader\.call.* fresh'
expect_no_line stdout 'COMPILE SKIPPED: it needs'

# The body is of no use without the class, so it does not keep the next one waiting.
expect_status 0 java "${options[@]}" worker.Unloader 1
expect_line stdout 'Unloader\.call.* fresh'
