# shellcheck source=tests/java/inspect/subject.sh
source "$HERE/subject.sh"
start_subject -Xmx80m
tool jcmd "$subject" GC.heap_dump "$PWD/packed.hprof.gz" -gz=1
tool jmap -dump:live,file=plain.hprof "$subject"
expect_line stdout "Heap dump file created \[$(stat -c %s plain.hprof) bytes"
tool jmap -dump:file=plain.hprof "$subject"
expect_line stdout 'File exists'
stop_subject

head -c 40 packed.hprof.gz | grep -qa 'HPROF BLOCKSIZE=1048576' || fail 'readers cannot seek in the packed dump'
gunzip packed.hprof.gz
library=$(dpkg -L visualvm | grep 'lib-jfluid-heap.jar$')
for dump in plain.hprof packed.hprof; do
    expect_status 0 "$SYSTEM_JDK/bin/java" -XX:TieredStopAtLevel=1 -cp "$library" "$HERE/data/ReadDump.java" $dump
    expect_line stdout '^count 1234$'
    expect_line stdout '^fields 500.5 1002001$'
    expect_line stdout '^path inspect.Subject.Planted < java.lang.Object\[\] < java.util.ArrayList < class inspect.Subject'
    expect_line stdout '^large 1048576 4660$'
    expect_line stdout '^local of inspect.Subject.main\(Subject.java:[0-9]+\)$'
done

mkdir dumps
expect_status 1 java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps inspect.Hoard
expect_line stderr 'OutOfMemoryError: Java heap space'
(($(stat -c %s dumps/java_pid*.hprof) > 8000000)) || fail 'the dump lacks what filled the heap'
expect_status 1 java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpGzipLevel=1 inspect.Hoard
gunzip --test java_pid*.hprof.gz
