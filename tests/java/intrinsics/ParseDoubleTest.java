// modes: jit
// options: -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,java.lang.Double::parseDouble
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Random;

/** Double.parseDouble where rounding is hardest, and at the edges of its syntax. */
public class ParseDoubleTest {
    static Double parse(String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** The shortcut leaves text with a space in front to the JDK. */
    static void read(String text) {
        equal(parse(" " + text), parse(text));
    }

    public static void main(String[] args) {
        Random random = new Random(3);
        for (int round = 0; round < 3000; round++) {
            double value = Math.scalb(1 + random.nextDouble(), random.nextInt(140) - 50);
            BigDecimal halfway = new BigDecimal(value).add(new BigDecimal(Math.ulp(value) / 2));
            read(halfway.round(new MathContext(round % 2 == 0 ? 19 : 1 + random.nextInt(21))).toString());
        }
        for (String text : "|.|-|+-1|e1|1e|1e+|1.|.5|-0|-0.0e5|+1E-2|1e27|1e28|1e0005|1e99999|1d|0x1p3|NaN|1.2.3|9007199254740993|0.000000000000000000001|1:".split("\\|"))
            read(text);
        check(parse("1e23") == 1e23 && parse("-12.375") == -12.375, "known values");
    }
}
