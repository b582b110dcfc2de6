import java.io.File;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Reads a dump of Subject with VisualVM's library, and prints what it finds. */
public class ReadDump {
    static String pathToRoot(Heap heap, Instance object) {
        String path = object.getJavaClass().getName();
        while (!object.isGCRoot()) {
            object = object.getNearestGCRootPointer();
            JavaClass mirrored = heap.getJavaClassByID(object.getInstanceId());
            path += " < " + (mirrored != null ? "class " + mirrored.getName() : object.getJavaClass().getName());
        }
        return path;
    }

    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        List<Instance> planted = heap.getJavaClassByName("inspect.Subject$Planted").getInstances();
        System.out.println("count " + planted.size());
        for (Instance object : planted) {
            if (object.getValueOfField("number").equals(1001)) {
                var squares = (PrimitiveArrayInstance) object.getValueOfField("squares");
                System.out.println("fields " + object.getValueOfField("half") + " " + squares.getValues().get(0));
                System.out.println("path " + pathToRoot(heap, object));
            }
        }
        var large = (PrimitiveArrayInstance) heap.getJavaClassByName("inspect.Subject").getValueOfStaticField("large");
        System.out.println("large " + large.getLength() + " " + large.getValues().get(large.getLength() - 1));
        Instance local = (Instance) heap.getJavaClassByName("inspect.Subject$OnStack").getInstances().get(0);
        for (Object root : heap.getGCRoots()) {
            if (root instanceof JavaFrameGCRoot frame && frame.getInstance().equals(local)) {
                System.out.println("local of " + frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()]);
            }
        }
    }
}
