# Writes one made-up table as R does. `soffice --convert-to xlsx` makes libreoffice.xlsx of plain.csv.
set.seed(1)
y <- rep(1:3, 20)
table <- data.frame(u = round(y + rnorm(60), 2), town = sample(c("Aachen", "Bonn"), 60, TRUE), y = y)
table$u[4] <- NA
write.csv(table, "plain.csv", row.names = FALSE, na = "")
write.table(table, "r.txt")
haven::write_dta(table, "r.dta")
haven::write_sav(table, "r.sav")
jsonlite::stream_out(table, file("r.jsonl"), verbose = FALSE)
