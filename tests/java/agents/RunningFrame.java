// exports: java.base/jdk.internal.org.objectweb.asm
package agents;

import static harness.Check.equal;
import static harness.Check.thrown;

import com.sun.tools.attach.VirtualMachine;
import harness.Check;
import harness.ClassFiles;
import harness.Threads;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.zip.Adler32;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Redefines methods while a compiled frame that has inlined them is running. The methods named {@code of*} are the
 * compiled ones, and each must get the new word at its next call.
 */
public class RunningFrame {
    static Instrumentation instrumentation;
    static Check.Action pending;
    static volatile boolean mayGo = true;
    static volatile int turns;
    static final Object LOCK = new Object();
    static final RuntimeException THROWN = new RuntimeException();

    public static void agentmain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    static class AfterCall { static String word() { return "old"; } }
    static class InHandler { static String word() { return "old"; } }
    static class NextTurn { static String word() { return "old"; } }
    static class BeforeLoop { static String word() { return "old"; } }
    static class AfterFlag { static String word() { return "old"; } }
    static class AfterLock { static String word() { return "old"; } }

    static void redefine(Class<?> type, String from) throws Exception {
        byte[] version = RedefineTest.replaced(ClassFiles.of(type), from, "new");
        instrumentation.redefineClasses(new ClassDefinition(type, version));
    }

    static void below() throws Throwable {
        Check.Action action = pending;
        pending = null;
        if (action != null) {
            action.run();
        }
    }

    static void belowThrowing() throws Throwable {
        below();
        throw THROWN;
    }

    static String ofCall() throws Throwable {
        below();
        return AfterCall.word();
    }

    static String ofLibrary() throws Throwable {
        below();
        return Boolean.toString(false);
    }

    static String ofHandler() throws Throwable {
        try {
            belowThrowing();
            return null;
        } catch (RuntimeException expected) {
            return InHandler.word();
        }
    }

    static String ofNextTurn() throws Throwable {
        String word = null;
        for (int i = 0; i < 2; i++) {
            word = NextTurn.word();
            below();
        }
        return word;
    }

    static String ofLoop() throws Throwable {
        below();
        String word = null;
        for (int i = 0; i < 2; i++) {
            word = BeforeLoop.word();
        }
        return word;
    }

    static String ofFlag(int leastTurns) {
        while (++turns < leastTurns | !mayGo) {}
        return AfterFlag.word();
    }

    static String ofLock() {
        synchronized (LOCK) {
            return AfterLock.word();
        }
    }

    static Object ofConstructor() throws Throwable {
        below();
        return new Adler32();
    }

    /** Makes Object's constructor refuse one class. */
    static void redefineObject() throws Exception {
        byte[] bytes = RedefineTest.edited(ClassFiles.of(Object.class), next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, name, type, generic, thrown);
                return !name.equals("<init>") ? code : new MethodVisitor(Opcodes.ASM8, code) {
                    @Override
                    public void visitCode() {
                        Label allowed = new Label();
                        visitVarInsn(Opcodes.ALOAD, 0);
                        visitTypeInsn(Opcodes.INSTANCEOF, "java/util/zip/Adler32");
                        visitJumpInsn(Opcodes.IFEQ, allowed);
                        visitInsn(Opcodes.ACONST_NULL);
                        visitInsn(Opcodes.ATHROW);
                        visitLabel(allowed);
                        visitFrame(Opcodes.F_SAME, 0, null, 0, null);
                    }
                };
            }
        });
        instrumentation.redefineClasses(new ClassDefinition(Object.class, bytes));
    }

    /** The argument is the agent, which arrives under a running frame. */
    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 1000; i++) {
            turns = 0;
            equal("oldfalseoldoldoldoldold",
                    ofCall() + ofLibrary() + ofHandler() + ofNextTurn() + ofLoop() + ofFlag(3) + ofLock());
            ofConstructor();
        }
        pending = () -> {
            VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent(args[0]);
            redefine(AfterCall.class, "old");
        };
        equal("new", ofCall());
        pending = () -> redefine(Boolean.class, "false");
        equal("new", ofLibrary());
        pending = () -> redefine(InHandler.class, "old");
        equal("new", ofHandler());
        pending = () -> redefine(NextTurn.class, "old");
        equal("new", ofNextTurn());
        pending = () -> redefine(BeforeLoop.class, "old");
        equal("new", ofLoop());

        mayGo = false;
        turns = 0;
        Threads.Worker spinner = Threads.start(() -> equal("new", ofFlag(0)));
        Threads.until(() -> turns != 0);
        redefine(AfterFlag.class, "old");
        mayGo = true;
        spinner.finish();

        Threads.Worker locker;
        synchronized (LOCK) {
            locker = Threads.start(() -> equal("new", ofLock())).await(Thread.State.BLOCKED);
            redefine(AfterLock.class, "old");
        }
        locker.finish();

        pending = RunningFrame::redefineObject;
        thrown(NullPointerException.class, RunningFrame::ofConstructor);
    }
}
