package thread;

import static harness.Check.*;

import java.util.concurrent.LinkedBlockingQueue;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class SignalTest {
    public static void main(String[] args) throws Exception {
        var received = new LinkedBlockingQueue<String>();
        SignalHandler handler = signal -> received.add(signal.getName());
        Signal signal = new Signal("USR1");
        equal(10, signal.getNumber());
        equal(SignalHandler.SIG_DFL, Signal.handle(signal, handler));
        for (int i = 0; i < 3; i++) {
            Signal.raise(signal);
        }
        for (int i = 0; i < 3; i++) {
            equal("USR1", received.take());
        }
        equal(handler, Signal.handle(signal, SignalHandler.SIG_IGN));

        thrown(IllegalArgumentException.class, () -> new Signal("NOSUCH"));
        for (String name : new String[] {"SEGV", "QUIT", "KILL"}) {
            thrown(IllegalArgumentException.class, () -> Signal.handle(new Signal(name), handler));
        }
    }
}
