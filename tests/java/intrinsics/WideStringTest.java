// options: -XX:-CompactStrings --add-opens=java.base/java.lang=ALL-UNNAMED
// modes: int jit
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;

import java.lang.reflect.Field;

/** Without compact strings, those that the VM makes take two bytes a character like the library's own. */
public class WideStringTest {
    public static void main(String[] args) throws Exception {
        Field value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        String[] fromTheVm = {"", "literal", "grüß", "类", WideStringTest.class.getName(), System.getProperty("java.home")};
        for (int round = 0; round < 100; round++) {
            for (String text : fromTheVm) {
                equal(2L * text.length(), ((byte[]) value.get(text)).length);
                String copy = new String(text.toCharArray());
                equal(text, copy);
                check(copy.intern() == text.intern(), "equal strings are interned apart");
            }
        }
    }
}
