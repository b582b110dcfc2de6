# shellcheck source=tests/java/inspect/subject.sh
source "$HERE/subject.sh"
start_subject -Xmx80m -Dcolour=red -Djava.rmi.server.hostname=127.0.0.1 -Xbatch -XX:StitchThreshold=0 -XX:CompileThreshold=200 \
    -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,inspect.Subject::square'

kill -QUIT "$subject"
await grep -q '^Heap' subject.out
expect_line subject.out '^Found 1 deadlock'

tool jstack -l "$subject"
socket=/tmp/.java_pid$subject
[[ $(stat -c %a "$socket") == 600 ]] || fail 'the socket is not private'
sed -n '/^"one" /,/^"two" /p' stdout >one
sed -n '/^"two" /,/^"Attach/p' stdout >two
expect_line one 'State: WAITING \(parking\)'
expect_line two 'State: BLOCKED \(on object monitor\)'
monitor=$(grep -oP -- '- locked \K<0x\w+>' one)
lock=$(grep -oP -- '- parking to wait for  \K<0x\w+>' one)
expect_line two "- waiting to lock $monitor \(a java.lang.Object\)"
expect_line two "- $lock \(a java.util.concurrent.locks.ReentrantLock.NonfairSync\)"
expect_line stdout 'which is held by "two"'
expect_line stdout '^\sat inspect.Subject.main\(Subject.java:[0-9]+\)'

tool jmap -histo:live "$subject"
expect_line stdout ': +1234 +39488 +inspect.Subject.Planted$'

tool jinfo "$subject"
expect_line stdout '^colour=red$'
expect_line stdout '-XX:MaxHeapSize=83886080 '
expect_line stdout '^java_command: inspect.Subject an-argument$'
tool jinfo -flag +HeapDumpOnOutOfMemoryError "$subject"
tool jinfo -flag HeapDumpOnOutOfMemoryError "$subject"
expect_line stdout '^-XX:\+HeapDumpOnOutOfMemoryError$'
expect_status 1 "$SYSTEM_JDK/bin/jinfo" -flag -UseTLAB "$subject"
expect_line stderr "flag 'UseTLAB' cannot be changed"

printf '%s\n' help 'help GC.heap_dump' VM.version VM.metaspace VM.stringtable GC.heap_info 'VM.log what=gc' GC.run \
    VM.flags VM.system_properties Thread.print GC.finalizer_info Compiler.codecache Compiler.codelist \
    "Compiler.dump $PWD/code -filter=square" "VM.report $PWD/now.html" >commands
tool jcmd "$subject" -f commands
expect_line stdout '^Thread.print$'
expect_line stdout '^Syntax : GC.heap_dump <filename>'
expect_line stdout '^Dewar 64-Bit Server VM version'
expect_line stdout '^Metaspace +used [1-9][0-9]*K'
expect_line stdout ' [1-9][0-9]{2,} +[0-9]+ +<boot class loader>$'
expect_line stdout '^Number of entries +: +[1-9]'
expect_line stdout 'eden space'
expect_line stdout '^No instances waiting for finalization'
expect_line stdout '^CodeCache: size='
expect_line stdout '-XX:MaxHeapSize=83886080 '
expect_line stdout '^colour=red$'
expect_line stdout '^Found 1 deadlock'
expect_line stdout '^1 warm fresh inspect\.Subject\.square\(I\)J \[0x'
expect_line code/1-inspect.Subject.square.txt '^ +4: lmul$'
expect_line code/1-inspect.Subject.square.txt '^0x[0-9a-f]+ +imul'
expect_line now.html '"name":"two","state":"BLOCKED'
expect_line subject.out 'Pause Full'

expect_status 0 "$SYSTEM_JDK/bin/java" -XX:TieredStopAtLevel=1 -cp "$CLASSES" inspect.Console "$subject"
expect_line stdout '^inspect.Subject an-argument: Dewar .*, 2 deadlocked$'

remote='jmxremote.host=127.0.0.1 jmxremote.port=0 jmxremote.authenticate=false jmxremote.ssl=false'
printf '%s\n' "ManagementAgent.start $remote" ManagementAgent.status >commands
tool jcmd "$subject" -f commands
expect_line stdout '^Connection Type *: remote'
expect_line stdout 'jmxremote\.authenticate += false'
printf '%s\n' ManagementAgent.stop ManagementAgent.status >commands
tool jcmd "$subject" -f commands
expect_no_line stdout '^Connection Type *: remote'
tool jcmd "$subject" PerfCounter.print
expect_line stdout '^sun\.management\.JMXConnectorServer\.0\.remoteAddress="service:jmx:rmi:.*127\.0\.0\.1'

tool jcmd "$subject" JVMTI.agent_load "$JARS/Visitor.jar" greeting
expect_line subject.out '^agent: greeting, 1234 planted$'

if ((EUID == 0)); then
    expect_status 1 setpriv --reuid=nobody --clear-groups /usr/bin/python3 -c \
        'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])' "$socket"
    expect_line stderr 'Permission denied'
fi

expect_status 0 "$JAVA_HOME/bin/javap" -c -cp "$CLASSES" inspect.Subject
expect_line stdout '^ +4: lmul$'

for bad in NoSuch.command 'Thread.print -l=maybe' GC.heap_dump 'VM.flags extra'; do
    expect_status 1 "$SYSTEM_JDK/bin/jcmd" "$subject" "$bad"
    expect_line stderr IllegalArgumentException
done

# A cleaner of /tmp may remove the socket. This tool runs on Dewar itself.
rm "$socket"
expect_status 0 "$JAVA_HOME/bin/jcmd" "$subject" VM.uptime
expect_line stdout '^[0-9.]+ s$'

stop_subject
[[ ! -e $socket ]] || fail "$socket is left behind"

start_subject -XX:+DisableAttachMechanism
await test -s "/tmp/hsperfdata_$(id -un)/$subject"
expect_status 1 "$SYSTEM_JDK/bin/jcmd" "$subject" VM.uptime
expect_line stderr 'does not support the attach mechanism'
stop_subject
