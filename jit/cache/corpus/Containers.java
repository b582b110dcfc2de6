import java.lang.ref.SoftReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.stream.*;

class Containers extends Corpus {
    record Pair(String name, int rank) implements Comparable<Pair> {
        public int compareTo(Pair other) {
            return rank != other.rank ? Integer.compare(rank, other.rank) : name.compareTo(other.name);
        }
    }

    static final List<Supplier<Object>> KEYS = List.of(Corpus::pick, () -> RANDOM.nextInt(400),
            () -> (long) RANDOM.nextInt(400) << 20, () -> new Pair(pick(), RANDOM.nextInt(3)),
            () -> TimeUnit.values()[RANDOM.nextInt(7)], () -> (char) RANDOM.nextInt(300));

    static void exercise(Map<Object, Object> map, Supplier<Object> keys) {
        for (int i = RANDOM.nextInt(300); i > 0; i--) {
            Object key = keys.get();
            use(map.put(key, i), map.get(keys.get()), map.containsKey(key), map.getOrDefault(keys.get(), key));
            use(map.putIfAbsent(keys.get(), key), map.computeIfAbsent(keys.get(), String::valueOf), map.isEmpty());
            use(map.merge(keys.get(), key, (one, other) -> other), map.remove(keys.get()), map.size());
        }
        map.forEach((key, value) -> use(key));
        for (Map.Entry<Object, Object> entry : map.entrySet())
            use(entry.getKey(), entry.getValue());
        use(new HashMap<>(map).equals(map), new ArrayList<>(map.values()), Map.copyOf(map).get(keys.get()));
        map.keySet().removeIf(key -> RANDOM.nextBoolean());
        for (Object key : Collections.unmodifiableMap(map).keySet())
            use(key);
        map.clear();
    }

    static void exercise(Collection<Object> items, Supplier<Object> keys) {
        for (int i = RANDOM.nextInt(120); i > 0; i--)
            use(items.add(keys.get()), items.contains(keys.get()), items.size(), i % 5 == 0 && items.remove(keys.get()));
        items.addAll(List.of(keys.get(), keys.get(), keys.get()));
        for (Object item : items)
            use(item);
        items.forEach(Corpus::use);
        use(items.toString(), items.toArray().length, items.toArray(new Object[0]).length, Set.copyOf(items).contains(keys.get()));
        if (items instanceof List<Object> list) {
            list.add(1, list.remove(0));
            list.sort(null);
            for (int i = 0; i < list.size(); i++)
                use(list.set(i, list.get(i)), list.indexOf(list.get(i)));
            use(list.subList(1, 3), List.copyOf(list).equals(list), Collections.unmodifiableList(list).iterator().next());
        }
        while (items instanceof Queue<Object> queue && !queue.isEmpty())
            use(queue.peek(), queue.poll());
    }

    static void collections() {
        for (int round = 0; round < 36; round++) {
            Supplier<Object> keys = KEYS.get(round % KEYS.size());
            for (Map<Object, Object> map : List.<Map<Object, Object>>of(new HashMap<>(), new LinkedHashMap<>(4, 0.75f, round % 2 == 0),
                    new TreeMap<>(), new ConcurrentHashMap<>(), new Hashtable<>(), new WeakHashMap<>(), new IdentityHashMap<>()))
                if (!(map instanceof IdentityHashMap) || round % KEYS.size() == 4)
                    exercise(map, keys);
            for (Collection<Object> items : List.<Collection<Object>>of(new ArrayList<>(), new LinkedList<>(), new Vector<>(),
                    new ArrayDeque<>(), new PriorityQueue<>(), new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(),
                    new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>()))
                exercise(items, keys);
            int[] numbers = RANDOM.ints(500, 0, 2000).toArray();
            Arrays.sort(numbers);
            BitSet bits = new BitSet();
            for (int number : numbers) {
                bits.set(number);
                use(Arrays.binarySearch(numbers, number + 1), bits.get(number / 2), bits.nextSetBit(number / 3));
            }
            use(Arrays.hashCode(numbers), Arrays.equals(numbers, Arrays.copyOfRange(numbers, 0, 500)), bits.cardinality());
        }
    }

    static void streams() {
        for (int round = 0; round < 1200; round++) {
            List<String> words = WORDS.subList(round % 500, round % 500 + round % 24);
            use(words.stream().filter(word -> word.length() > 2).map(String::toUpperCase).collect(Collectors.toList()));
            use(words.stream().collect(Collectors.groupingBy(String::length, Collectors.counting())));
            use(words.stream().distinct().sorted(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
                    .limit(5).collect(Collectors.joining(", ")));
            use(Arrays.stream(words.toArray()).anyMatch(pick()::equals), words.stream().mapToInt(String::length).sum());
            use(new HashSet<>(words).stream().flatMap(word -> Stream.of(word, word)).findFirst().map(String::trim).orElse(""));
            use(IntStream.range(0, round % 9).mapToObj(Integer::toString).collect(Collectors.toMap(Function.identity(), String::length)));
        }
    }

    static void concurrency() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        ReentrantLock lock = new ReentrantLock();
        ReadWriteLock shared = new ReentrantReadWriteLock();
        BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
        ConcurrentMap<Integer, LongAdder> counts = new ConcurrentHashMap<>();
        ThreadLocal<SoftReference<AtomicInteger>> local = ThreadLocal.withInitial(() -> new SoftReference<>(new AtomicInteger()));
        AtomicReference<Object> last = new AtomicReference<>();
        List<CompletableFuture<Integer>> results = new ArrayList<>();
        for (int task = 0; task < 4000; task++) {
            int number = task;
            results.add(CompletableFuture.supplyAsync(() -> {
                for (Lock held : List.of(lock, shared.readLock(), shared.writeLock())) {
                    held.lock();
                    counts.computeIfAbsent(ThreadLocalRandom.current().nextInt(500), key -> new LongAdder()).increment();
                    held.unlock();
                }
                last.compareAndSet(last.get(), local.get().get());
                queue.add(number);
                return number;
            }, pool).thenApply(Math::abs));
            use(queue.take(), pool.submit(() -> number).get());
        }
        results.forEach(result -> use(result.join()));
        pool.shutdown();
    }
}
