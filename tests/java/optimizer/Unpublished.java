package optimizer;

/** Volatile stores into objects that another thread can or cannot see yet. */
public class Unpublished implements Cloneable {
    static Unpublished shared;

    volatile int number;
    Unpublished link;

    static Unpublished intoNew(int number) {
        Unpublished made = new Unpublished();
        made.number = number;
        return shared = made;
    }

    Unpublished intoClone(int number) throws CloneNotSupportedException {
        Unpublished made = (Unpublished) super.clone();
        made.number = number;
        return shared = made;
    }

    static Unpublished afterPublishing(int number) {
        Unpublished made = shared = new Unpublished();
        made.number = number;
        return made;
    }

    Unpublished afterLinking(int number) throws CloneNotSupportedException {
        Unpublished made = link = (Unpublished) super.clone();
        made.number = number;
        return made;
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Unpublished original = new Unpublished();
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += intoNew(i).number + original.intoClone(i).number;
            sum += afterPublishing(i).number + original.afterLinking(i).number;
        }
        System.out.println(sum);
    }
}
