// options: -Djava.security.manager
package reflect;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.Security;

/** Checks that the VM makes, and must not make, on behalf of a caller. */
public class SecurityTest {
    public static int answer() {
        return 42;
    }

    public static void main(String[] args) throws Throwable {
        // The public lookup acts as Object, whose module reads no other.
        var answer = MethodHandles.publicLookup().findStatic(SecurityTest.class, "answer", MethodType.methodType(int.class));
        equal(42, (int) answer.invokeExact());
        // This provider lives in a restricted package, which its own module may use all the same.
        check(Security.getProvider("XMLDSig") != null, "a provider of the platform loader's");
        thrown(SecurityException.class, () -> Class.forName("org.jcp.xml.dsig.internal.dom.XMLDSigRI"));
    }
}
