agent=$NATIVE/libnative_agent.so
expect_status 0 java "-agentpath:$agent=a=b" boot.Show file.separator
[[ $(<stdout) == $'load a=b not live\nfile.separator=/\nunload' ]] || fail 'the agent and the program ran out of order'
LD_LIBRARY_PATH=$NATIVE expect_status 0 java -agentlib:native_agent boot.Show
expect_line stdout '^load \(none\)'
expect_status 1 java "-agentpath:$agent=fail" boot.Show
expect_line stdout 'agent library failed to init'

# The local references that an agent deletes and makes are apart from the VM's own.
expect_status 0 java "-agentpath:$agent=hook" boot.Thrower
expect_line stdout '^saw java/lang/NegativeArraySizeException$'

# shellcheck source=tests/java/inspect/subject.sh
source "$HERE/../inspect/subject.sh"
start_subject -Xmx80m
printf '%s\n' "JVMTI.agent_load $agent fail" "JVMTI.agent_load $PWD/none.so" >commands
tool jcmd "$subject" -f commands
expect_line stdout '^return code: 7$'
expect_line stdout 'none.so was not loaded'
expect_line subject.out '^attach fail live$'
stop_subject
