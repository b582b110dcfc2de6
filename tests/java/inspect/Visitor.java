package inspect;

import java.lang.instrument.Instrumentation;

/** An agent that is loaded into a running Subject. */
public class Visitor {
    public static void agentmain(String options, Instrumentation instrumentation) throws Exception {
        instrumentation.retransformClasses(Subject.class);
        System.out.printf("agent: %s, %d planted%n", options, Subject.planted.size());
    }
}
