import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Bank's day, on fresh tables of a database that stays open. */
final class SteadyBank implements Kernel {
    private final Connection db;

    SteadyBank() throws SQLException {
        db = DriverManager.getConnection(Bank.URL);
    }

    public long run() throws Exception {
        long sum = 0;
        try (var sql = db.createStatement()) {
            Bank.create(sql);
            for (int committed : Work.parallel(Bank.TELLERS, Bank.TELLERS, Bank::teller)) sum = Kernel.mix(sum, committed);
            for (String report : Bank.REPORTS) {
                try (var rows = sql.executeQuery(report)) {
                    while (rows.next()) {
                        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                            sum = Kernel.mix(sum, rows.getLong(column));
                        }
                    }
                }
            }
            sql.execute("drop table account, transfer");
        }
        return sum;
    }

    public void close() throws SQLException {
        db.close();
    }
}
