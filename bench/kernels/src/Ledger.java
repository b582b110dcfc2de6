import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

final class Ledger implements Kernel {
    private static final BigDecimal RATE = new BigDecimal("0.0375"), DAYS = BigDecimal.valueOf(365);

    private static Optional<BigDecimal> fee(LocalDate day) {
        return day.getDayOfMonth() == day.lengthOfMonth() ? Optional.of(new BigDecimal("4.50")) : Optional.empty();
    }

    @Override
    public long run() {
        Map<YearMonth, BigDecimal> byMonth = new TreeMap<>();
        Map<DayOfWeek, Integer> byWeekday = new EnumMap<>(DayOfWeek.class);
        long sum = 0;
        for (int account = 1; account <= 10; account++) {
            BigDecimal balance = BigDecimal.valueOf(account * 123_456L, 2);
            for (LocalDate day = LocalDate.of(2000, 1, 1); day.getYear() < 2010; day = day.plusDays(1)) {
                BigDecimal interest = balance.multiply(RATE).divide(DAYS, 2, RoundingMode.HALF_EVEN);
                balance = balance.add(interest).add(fee(day).map(BigDecimal::negate).orElse(BigDecimal.ZERO));
                byMonth.merge(YearMonth.from(day), interest, BigDecimal::add);
                byWeekday.merge(day.getDayOfWeek(), interest.signum(), Integer::sum);
                if (day.getDayOfWeek() == DayOfWeek.FRIDAY) {
                    sum += LocalDate.parse(day.format(DateTimeFormatter.ISO_DATE)).toEpochDay() + balance.toString().length();
                }
            }
        }
        return Kernel.mix(sum, (byMonth + " " + byWeekday).hashCode());
    }
}
