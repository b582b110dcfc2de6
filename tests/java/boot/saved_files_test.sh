# Options and jars as editors and packers really save them. Each gives the clean file's result, or its fault is named.
gives() {
    expect_status 0 java "${@:2}"
    [[ $(<stdout) == "$1" && ! -s stderr ]] || fail "expected only '$1' from: ${*:2}"
}
mark=$'\xef\xbb\xbf'

for start in '' "$mark"; do
    for end in $'\n' $'\r\n' $'\r'; do
        printf '%s' "$start-Xmx64m$end$end  \"-Da=grüß 类\"" >'my öptions'
        gives 'a=grüß 类' '-XX:VMOptionsFile=my öptions' boot.Show a
        JAVA_TOOL_OPTIONS=$(<'my öptions') expect_status 0 java boot.Show a
        expect_line stdout '^a=grüß 类$'
        printf '%s' "$start# it's a comment$end+UseSerialGC #isn't it?${end}ActiveProcessorCount=3" >flags
        gives processors=3 -XX:Flags=flags boot.Show processors
        printf '%s' "${start}exclude A b$end" >commands
        expect_status 0 java -XX:CompileCommandFile=commands -XX:+PrintCommandLineFlags -version
        expect_line stdout '-XX:CompileCommand=exclude A b '
    done
done
expect_refusal 'argument file starts with a byte-order mark' '@my öptions' boot.Show a

iconv -t UTF-16 <<<-Xmx64m >wide
expect_refusal "options file 'wide': it is in UTF-16" -XX:VMOptionsFile=wide boot.Show
expect_refusal 'settings file wide: it is in UTF-16' -XX:Flags=wide boot.Show
expect_refusal 'argument file starts with a byte-order mark' @wide boot.Show
expect_refusal 'Is a directory' -XX:VMOptionsFile=. boot.Show
echo 'ErrorFile="open' >flags
expect_refusal 'Unmatched quote in flags' -XX:Flags=flags boot.Show

python3 "$HERE/data/make_jars.py" "$CLASSES/boot/Packed.class"
for jar in good/*.jar; do
    gives 'application found' -jar "$jar"
    gives 'boot found' "-Xbootclasspath/a:$jar" -cp none boot.Packed
    gives $'agent ü\napplication found' "-javaagent:$jar=ü" -cp none boot.Packed
done
for jar in bad/{empty,web-page,truncated}.jar; do
    expect_refusal "cannot read the jar $jar: it is cut short" "-Xbootclasspath/a:$jar" -cp none boot.Packed
    [[ $(grep -c 'cannot read' stderr) == 1 ]] || fail 'the warning was repeated'
done
expect_refusal 'boot/Packed.class is damaged in the jar bad/flipped.jar' \
    -Xbootclasspath/a:bad/flipped.jar -cp none boot.Packed
