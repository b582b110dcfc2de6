package intrinsics;

import static harness.Check.check;

import java.time.Instant;

/** java.time's clock, whose native the class library registers while it boots, agrees with System's. */
public class ClockTest {
    public static void main(String[] args) {
        long before = System.currentTimeMillis();
        long now = Instant.now().toEpochMilli();
        check(before <= now && now <= System.currentTimeMillis(), "the same clock");
    }
}
