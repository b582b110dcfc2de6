expect_status 0 java -XX:TraceFrames=interp.Calc.add interp.Calc
diff - stdout <<'END' || fail "the trace of add(100, 98) differs"
frame interp.Calc.add(II)I: 4 local slots, 2 operand slots, returns to interp.Calc.main([Ljava/lang/String;)V pc 19
  pc 0   iload_1                       locals [0:this=interp.Calc, 1:a=100, 2:b=98]  stack []
  pc 1   iload_2                       locals [0:this=interp.Calc, 1:a=100, 2:b=98]  stack [100]
  pc 2   iadd                          locals [0:this=interp.Calc, 1:a=100, 2:b=98]  stack [100, 98]
  pc 3   istore_3                      locals [0:this=interp.Calc, 1:a=100, 2:b=98]  stack [198]
  pc 4   iload_3                       locals [0:this=interp.Calc, 1:a=100, 2:b=98, 3:sum=198]  stack []
  pc 5   ireturn                       locals [0:this=interp.Calc, 1:a=100, 2:b=98, 3:sum=198]  stack [198]
return 198 to interp.Calc.main([Ljava/lang/String;)V pc 19
198
END

expect_status 0 java '-XX:TraceFrames=interp.Calc.record(Ljava/lang/String;)V' interp.Calc
expect_line stdout '^ +resolve #[0-9]+ to field interp.Calc.total, at offset 8$'
expect_line stdout '^frame java.lang.Object.getClass.*: native, pc undefined, returns to interp.Calc.record.* pc 9$'
expect_line stdout '^ +catch java.lang.ArithmeticException at pc 32$'
expect_line stdout '^  pc 36  return .*1:name=""'

expect_status 0 java -XX:TraceFrames=java.lang.Runtime.gc interp.Calc
expect_line stdout '^frame java.lang.Runtime.gc\(\)V: native, pc undefined, returns to java.lang.System.gc'

expect_status 0 java '-XX:TraceFrames=interp.Calc.add(JJ)J' interp.Calc
expect_no_line stdout '^frame'
