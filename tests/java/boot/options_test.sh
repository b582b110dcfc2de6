# Options that work, and where they may come from.
shows() {
    expect_status 0 java "${@:2}" boot.Show "${1%%=*}"
    grep -qxF -- "$1" stdout || fail "expected $1 from: ${*:2}"
}

shows 'java.vm.info=interpreted mode' -Xint
shows 'java.vm.info=mixed mode' -Xint -Xmixed -XX:TieredStopAtLevel=1 -XX:+UseG1GC -XX:G1HeapRegionSize=4m -Xshare:off
shows "java.home=$JAVA_HOME"
shows 'a=x=y' -Da=first -Da=x=y
shows 'empty=' -Dempty
shows 'a=grüß 类' '-Da=grüß 类'
shows 'a=1' -XX:+NoSuchOption -Xnosuch -Da=1 -XX:+IgnoreUnrecognizedVMOptions
shows 'processors=5' -XX:ActiveProcessorCount=5

expect_status 0 java -XX:MaxRAM=1g -XX:MaxRAMPercentage=50 -XX:+PrintFlagsFinal -Xss0x80000 -version
expect_line stdout '^ +size_t MaxHeapSize += 536870912 +\{product\} \{ergonomic\}$'
expect_line stdout '^ +intx ThreadStackSize += 512 +\{product\} \{command line\}$'
expect_line stdout '^ +bool UseCompressedOops += true '
expect_status 0 java -Xss2m -XX:+PrintFlagsInitial
expect_line stdout '^ +intx ThreadStackSize += 1024 '
expect_status 0 java -XX:OnError=a -XX:OnError=b -Xmaxjitcodesize32m -Xcomp -XX:+PrintVMOptions -XX:+PrintFlagsFinal -version
expect_line stdout "^VM option 'OnError=a'$"
expect_line stdout ' OnError += a$'
expect_line stdout ' ReservedCodeCacheSize += 33554432 '
expect_line stdout ' BackgroundCompilation += true '
printf '# a comment\r\nexclude A b\r\n' >commands
expect_status 0 java -XX:CompileCommandFile=commands -XX:CompileOnly=p/C,.m,p.D::n -XX:+PrintCommandLineFlags -version
expect_line stdout '-XX:CompileCommand=exclude A b$'
expect_line stdout '^compileonly,p/C::\*$'
expect_line stdout '^compileonly,\*\.m$'
expect_line stdout '^compileonly,p\.D::n '

JAVA_TOOL_OPTIONS="-Da='two words' -Db=1" shows 'a=two words'
expect_line stderr "^Picked up JAVA_TOOL_OPTIONS: -Da='two words' -Db=1$"
JAVA_TOOL_OPTIONS=-Da=tool shows a=line -Da=line
_JAVA_OPTIONS=-Da=last shows a=last -Da=line
printf -- '-Xmx64m\n"-Da=in a file"\n' >options
shows 'a=in a file' -XX:VMOptionsFile=options
printf -- '-Xmx64m\r\n-Da=windows\r\n' >options
shows a=windows -XX:VMOptionsFile=options
shows a=windows @options

printf '# a comment\n+UseSerialGC ActiveProcessorCount=3\n' >flags
shows processors=3 -XX:Flags=flags
expect_status 0 java -XX:MaxRAM=1g -XX:MaxRAMFraction=8 -XX:+PrintCommandLineFlags -version
expect_line stdout '-XX:MaxHeapSize=134217728 '

shows assertions=false,false,false
shows assertions=true,true,false -ea
shows assertions=false,false,true -esa
shows assertions=true,false,false -ea:boot... "-da:boot.Show\$Inner"
shows assertions=false,false,true -ea -da:boot... -ea:java...
shows directives=false,true -ea:boot... -ea:boot.Show -da:boot.Show
