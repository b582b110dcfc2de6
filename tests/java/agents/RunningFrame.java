package agents;

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;

/** Redefines two methods below a compiled frame that has inlined them, and prints what that frame then gets from them. */
public class RunningFrame {
    static Instrumentation instrumentation;
    static boolean armed;

    public static void premain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    public static void agentmain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    static class Target {
        static String word() {
            return "old";
        }
    }

    static void redefine(Class<?> type, String from, String to) throws Exception {
        byte[] bytes = RedefineTest.replaced(RedefineTest.bytesOf(type.getName().replace('.', '/')), from, to);
        instrumentation.redefineClasses(new ClassDefinition(type, bytes));
    }

    static void below(Class<?> type, String from) throws Exception {
        if (armed) {
            redefine(type, from, "new");
        }
    }

    static String ofApplication() throws Exception {
        below(Target.class, "old");
        return Target.word();
    }

    static String ofLibrary() throws Exception {
        below(Boolean.class, "false");
        return Boolean.toString(false);
    }

    static void warm() throws Exception {
        for (int i = 0; i < 1000; i++) {
            ofApplication();
            ofLibrary();
        }
    }

    /** The argument, if any, is an agent to attach. */
    public static void main(String[] args) throws Exception {
        warm();
        if (args.length > 0) {
            VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent(args[0]);
        }
        armed = instrumentation != null;
        System.out.println(ofApplication() + " " + ofLibrary());
    }
}
