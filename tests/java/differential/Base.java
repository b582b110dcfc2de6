package differential;

/** What every Node extends, so that the library's handles reach the same fields as a program's own instructions do. */
public class Base {
    public int fieldI;
    public long fieldJ;
}
