# shellcheck shell=bash
# Loops pass over their idle iterations in each type and direction, and give the interpreter's results.
expect_status 0 java -Xint optimizer.Sparse
mv stdout expected
expect_status 0 java -Xbatch -XX:CompileThreshold=1000 -XX:-TieredCompilation -XX:DumpCodeCache=dump \
    '-XX:CompileCommand=compileonly,optimizer.Sparse::lambda*' optimizer.Sparse
diff expected stdout || fail "compiled code differs from the interpreter"
grep -qw avx2 /proc/cpuinfo || exit 0
cat dump/*.txt >bodies
for sign in 'LANES_LOAD '{i8,i16,u16,i32,i64,f32,f64} {LEADING,TRAILING}_ZEROS 'LANES_APPLY CONVERT' \
    'long v[0-9]+ = MIN v[0-9]+ v'; do
    expect_line bodies "$sign"
done
