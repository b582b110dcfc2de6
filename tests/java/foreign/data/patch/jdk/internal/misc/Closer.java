package jdk.internal.misc;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import jdk.internal.misc.ScopedMemoryAccess.Scope;
import jdk.internal.misc.ScopedMemoryAccess.Scoped;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Stable;

/** Closing a scope searches the frame of access(), which by then is all that holds one of its body's constants. */
public class Closer {
    @Stable
    static final Object[] CONSTANT = {new Object()};

    @DontInline
    static void closeAndCollect(Scope scope) {
        if (scope != null) {
            CONSTANT[0] = null;
            ScopedMemoryAccess.getScopedMemoryAccess().closeScope(scope);
            System.gc();
        }
    }

    @Scoped
    @DontInline
    static Object access(Scope scope) {
        Object constant = CONSTANT[0];
        closeAndCollect(scope);
        return constant;
    }

    public static void main(String[] args) {
        Scope scope = (Scope) Proxy.newProxyInstance(null, new Class<?>[] {Scope.class}, (proxy, method, arguments) -> null);
        WeakReference<Object> constant = new WeakReference<>(CONSTANT[0]);
        for (int i = 0; i < 1000; i++) {
            access(null);
        }
        Object result = access(scope);
        System.out.println(result != null && constant.refersTo(result) ? "kept" : "lost");
    }
}
