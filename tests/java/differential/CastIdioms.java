package differential;

import java.util.Arrays;

/** Objects for {@link Casts}. Where a Box has a reference, a Bits has a number that is no address. */
public final class CastIdioms {
    public static class Box {
        public int[] numbers = {3, 5, 7, 11};
        public Box next = this;
    }

    public static final class Crate extends Box {}

    public static final class Bits {
        public int first = -1;
        public int second = -1;
    }

    /** Two more ways to reach one object. The array is of its own class, or of Object. */
    public static final class Holder {
        public Object held;
        public Object[] array;

        Holder(Object held, Object[] array) {
            this.held = held;
            this.array = array;
            Arrays.fill(array, held);
        }
    }

    private static final Holder[] TAME = {new Holder(new Box(), new Box[1]), new Holder(new Box(), new Box[1]),
        new Holder(new Box(), new Object[1]), new Holder(new Crate(), new Box[1])};
    private static final Holder[] WILD = {new Holder(new Bits(), new Object[1]), new Holder(new Bits(), new Bits[1]),
        new Holder(new Crate(), new Crate[1]), new Holder(null, new Box[1])};

    public static Holder holder() {
        return (World.nudge0 == 0 ? TAME : WILD)[World.noise & 3];
    }
}
