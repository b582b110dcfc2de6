// options: -Xmx16m -XX:StringTableSize=128
// modes: int jit
package gc;

import static harness.Check.check;

import harness.Threads;
import java.lang.ref.WeakReference;

public class StringTableTest {
    public static void main(String[] args) throws Throwable {
        String[][] seen = new String[4][20_000];
        Threads.parallel(seen.length, thread -> {
            for (int i = 0; i < seen[thread].length; i++) {
                seen[thread][i] = ((i % 2 == 0 ? "\u00e9" : "\u20ac") + i).intern();
            }
        });
        for (int i = 0; i < 400_000; i++) {
            Pressure.sink = ("more than the heap could hold at once: " + i).intern();
        }
        System.gc();
        for (int i = 0; i < seen[0].length; i++) {
            String canonical = new String(seen[0][i].toCharArray()).intern();
            for (String[] strings : seen) {
                check(strings[i] == canonical, "racing threads agree, across growth and collections");
            }
        }
        check("\u00e90" == seen[0][0] && "\u20ac1" == seen[0][1], "a literal is the string interned earlier");
        check("\0\ud83d\ude00" == new String(new int[] {0, 0x1f600}, 0, 2).intern(), "modified UTF-8 is decoded");

        WeakReference<String> dropped = new WeakReference<>(("dropped" + args.length).intern());
        System.gc();
        check(dropped.refersTo(null), "the table is weak");
    }
}
