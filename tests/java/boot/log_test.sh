# -Xlog's selections, outputs, decorators and rotation.
expect_status 0 java -verbose:gc boot.Show gc
expect_line stdout '^\[[0-9.]+s\]\[info\]\[gc\] GC\([0-9]+\) Pause Full \(System.gc\(\)\)'
expect_no_line stdout 'gc,heap'

expect_status 0 java '-Xlog:gc*,gc+heap=off:file="a:b-%p.log":pid,tags' boot.Show gc
expect_no_line stdout Pause
expect_line a:b-[0-9]*.log '^\[[0-9]+\]\[gc,start *\] GC'
expect_no_line a:b-[0-9]*.log '\[gc,heap *\]'

expect_status 0 java -Xlog:gc:stderr:time boot.Show gc
expect_line stderr '^\[[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}\.[0-9]{3}[-+][0-9]{4}\] GC'

expect_status 0 java -Xlog:gc -Xlog:disable boot.Show gc
expect_no_line stdout Pause

expect_status 0 java -Xlog:gc:turn.log:none:filecount=2,filesize=1 boot.Show gc gc gc gc
[[ $(echo turn.log*) == 'turn.log turn.log.0 turn.log.1' ]] || fail "rotated into $(echo turn.log*)"
expect_line turn.log.0 '^GC'
