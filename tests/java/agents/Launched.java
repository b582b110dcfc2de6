package agents;

import java.lang.instrument.Instrumentation;

/** An executable jar that is its own agent. */
public class Launched {
    static Instrumentation instrumentation;

    public static void agentmain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        instrumentation.retransformClasses(Launched.class);
        System.out.println("retransformed");
    }
}
