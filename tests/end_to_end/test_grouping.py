"""`--by`: dates, their periods, and several columns."""

import datetime
from collections import Counter

import pytest
from analyst import answers, ratings, write
from driver import ordq, refusal

DAYS = [
    datetime.datetime(2020, 12, 20, 15, 4, 5) + datetime.timedelta(days=3 * i) for i in range(600)
]


def dated(path, dates, **more):
    return write(path, {"t": dates, "a": [3] * len(dates), **more})


def sizes(model, file, *flags):
    found = answers(model, file, *flags)
    return list(zip(found["sample"], found["size"], strict=True))


@pytest.mark.parametrize(
    ("period", "name"),
    [
        ("day", "{0:%F}"),
        ("week", "{0:%G-W%V}"),
        ("month", "{0:%Y-%m}"),
        ("Quarter", "{0:%Y}-Q{1}"),
        ("year", "{0:%Y}"),
    ],
)
def test_periods_are_those_of_the_calendar(period, name, stars, new):
    expected = Counter(name.format(day, (day.month + 2) // 3) for day in DAYS)
    assert sizes(stars, dated(new, DAYS[::-1]), f"--by=t:{period}") == list(expected.items())


@pytest.mark.parametrize(
    "form",
    [
        "%FT%T.123+02:00",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y%m%d.0",
        "%d.%m.%Y %H:%M",
        "%-m/%-d/%Y %I:%M %p",
        "%-m/%-d/%y",
        "%d-%b-%y",
        "%-d %B %Y",
        "%B %-d, %Y",
        "%a %b %d %T +0000 %Y",
    ],
)
def test_dates_as_people_write_them_give_the_same_days(form, stars, new):
    written = [day.strftime(form) for day in DAYS]
    assert sizes(stars, dated(new, written), "--by=t:day") == [(f"{day:%F}", 1) for day in DAYS]


def test_an_ambiguous_date_is_refused_until_something_settles_it(stars, new, tmp_path):
    dated(new, ["01/02/2024", "03/02/2024"])
    message = refusal("estimate", stars, new, "--by=t:month")
    assert "`01/02/2024` is ambiguous: it could be `2024-02-01` or `2024-01-02`" in message
    assert "new.csv:2" in message
    assert "`--date-order dmy` or `--date-order mdy`" in message
    assert "ambiguous" in refusal("estimate", stars, new, "--by=t", "--pooling=time")
    assert sizes(stars, new, "--by=t:year") == [("2024", 2)]
    assert sizes(stars, new, "--by=t:month", "--date-order=mdy") == [("2024-01", 1), ("2024-03", 1)]
    later = dated(tmp_path / "later.csv", ["13/02/2024"])
    assert sizes(stars, new, later, "--by=t:month") == [("2024-02", 3)]


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["13/01/2024", "01/13/2024"], "`01/13/2024` contradicts `13/01/2024`"),
        (["2024-01-01", "2023-02-29"], "`2023-02-29` in column `t` is not a date"),
        (["2024-01-01", "45123"], "`45123` in column `t` is not a date"),
        (["2024-01-01", "2024-02"], "`2024-02` has no day"),
    ],
)
def test_faulty_dates_are_refused_with_their_line(dates, cause, stars, new):
    message = refusal("estimate", stars, dated(new, dates), "--by=t:week")
    assert cause in message
    assert "new.csv:3" in message


def test_a_column_of_just_that_name_wins(stars, new):
    dated(new, DAYS[:2], **{"t:month": ["x", "x"]})
    assert sizes(stars, new, "--by=t:month") == [("x", 2)]
    assert "lacks the column" in refusal("estimate", stars, new, "--by=u:month")


def test_each_combination_is_a_sample_and_previous_stays_in_its_series(stars, new, rng):
    cells = [(t, shop) for t in ["2024-02-03", "", "2024-01-09"] for shop in ["north", "east"]]
    write(new, *(ratings([20] * 3, rng, t=t, shop=shop) for t, shop in cells))
    flags = ["--by=t:month", "--by=shop"]
    months = ["", "2024-01", "2024-02"]
    assert answers(stars, new, *flags)["by"] == [[t, s] for s in ["north", "east"] for t in months]
    changes = answers(stars, new, *flags, "--against=previous", "--pooling=time")
    assert changes["sample"] == ["2024-02 / north", "2024-02 / east"]
    assert changes["against"] == ["2024-01 / north", "2024-01 / east"]


def test_thousands_of_timestamps_suggest_a_period_first(stars, new):
    dated(new, [DAYS[0] + datetime.timedelta(minutes=i) for i in range(2000)])
    first = ordq("estimate", stars, new, "--by=t", "--format=csv").stderr.splitlines()[0]
    assert "2,000 samples" in first
    assert "`--by t:month`" in first
    assert "timestamp" not in ordq("estimate", stars, new, "--by=t:day").stderr


@pytest.mark.parametrize(
    ("values", "order", "notice"),
    [
        ("March January April", "January March April", ""),
        ("Feb Jan", "Jan Feb", ""),
        ("Nov Dec Feb", "Nov Dec Feb", "note"),
        ("Dec Feb Jan Nov", "Nov Dec Jan Feb", "warning"),
        ("11 12 1 2", "11 12 1 2", "note"),
        ("2 1 12 11", "11 12 1 2", "note"),
        ("1 12 2 11", "11 12 1 2", "warning"),
        ("1 2 11 12", "1 2 11 12", "warning"),
        ("7 8 9 10 11 12 1 2 3 4 5 6", "7 8 9 10 11 12 1 2 3 4 5 6", "note"),
        ("51 52 1 2", "51 52 1 2", "note"),
        ("52 53 1", "52 53 1", "note"),
        ("W52 W02 W51 W01", "W51 W52 W01 W02", "warning"),
        ("Q3 Q4 Q1 Q2", "Q3 Q4 Q1 Q2", "note"),
        ("2 3 1", "1 2 3", ""),
        ("6 12 1", "1 6 12", ""),
        ("wave10 wave9", "wave9 wave10", ""),
    ],
)
def test_parts_of_a_year_never_silently_run_backwards(values, order, notice, stars, new):
    arguments = [stars, dated(new, values.split()), "--by=t", "--against=previous"]
    changes = answers(*arguments)
    assert [changes["against"][0], *changes["sample"]] == order.split()
    lines = ordq("estimate", *arguments, "--format=csv").stderr.splitlines()
    assert "".join(line.split(":")[0] for line in lines if "tells no year" in line) == notice


def test_a_month_with_a_short_year_is_read_and_doubted_if_it_may_be_a_day(stars, new):
    dated(new, ["Nov-23", "Dec-23", "Jan-24"])
    assert sizes(stars, new, "--by=t:quarter") == [("2023-Q4", 2), ("2024-Q1", 1)]
    flags = ["--by=t", "--against=previous", "--format=csv"]
    assert "a month and a year" not in ordq("estimate", stars, new, *flags).stderr
    dated(new, ["Nov-29", "Nov-30", "Dec-01"])
    assert "a month and a year" in ordq("estimate", stars, new, *flags).stderr


@pytest.mark.parametrize(
    ("order", "form", "counts"),
    [
        ("excel", "serial day", [45322, 45322.99, 45323]),
        ("unix", "Unix time", [1706659200, 1706745599.5, 1706745600]),
        ("unix", "Unix time", [1706659200000, 1706745599999, 1706745600000]),
        ("unix", "Unix time", [1706659200 * 10**9, 1706745599 * 10**9, 1706745600 * 10**9]),
    ],
)
def test_counts_of_days_and_seconds_are_read_once_they_are_named(order, form, counts, stars, new):
    message = refusal("estimate", stars, dated(new, counts), "--by=t:day")
    assert f"{form} for 2024-01-31, give `--date-order {order}`" in message
    found = sizes(stars, new, "--by=t:day", f"--date-order={order}")
    assert found == [("2024-01-31", 2), ("2024-02-01", 1)]


def test_a_unicode_minus_is_a_sign(stars, new, tmp_path):
    plain = "a,t\n-1.5,-2\n2e-1,-10\n-3,-2\n"
    new.write_text(plain.replace("-", "\N{MINUS SIGN}"))
    (tmp_path / "plain.csv").write_text(plain)
    found, expected = (answers(stars, file, "--by=t") for file in [new, tmp_path / "plain.csv"])
    assert found["size"].tolist() == [1, 2]
    assert found["estimate"].tolist() == expected["estimate"].tolist()
    new.write_text("a;t\n\N{MINUS SIGN}1,250;1\n")
    assert "may group thousands" in refusal("estimate", stars, new)


@pytest.mark.parametrize(
    ("flag", "part"), [("--by=candidate", "Ranking"), ("--time=candidate", "Trend")]
)
def test_numbers_are_a_time_only_if_they_are_named_as_one(flag, part, stars, new, tmp_path):
    write(new, {"candidate": [101, 102, 103], "a": [1, 2, 3]})
    ordq("estimate", stars, new, flag, "--report", tmp_path / "page.html")
    assert f">{part}<" in (tmp_path / "page.html").read_text()


def test_a_time_that_is_not_clear_is_refused_until_it_is_named(stars, new):
    write(new, {"candidate": [1, 1, 2, 2], "round": [1, 2, 1, 2], "a": [1, 2, 3, 4]})
    flags = ["--by=round", "--by=candidate", "--against=previous"]
    message = refusal("estimate", stars, new, *flags)
    assert "which of `round` and `candidate` is the time" in message
    assert "`--time " in message
    assert answers(stars, new, *flags, "--time=round")["sample"] == ["2 / 1", "2 / 2"]


@pytest.mark.parametrize("time", ["year,month", "month,year"])
@pytest.mark.parametrize("months", [[1, 11, 12, 2], ["Jan", "Nov", "Dec", "Feb"]])
def test_a_year_and_a_month_make_one_time(months, time, stars, new):
    write(new, {"year": [2024, 2023, 2023, 2024], "month": months, "a": [1, 2, 3, 4]})
    flags = ["--by=year", "--by=month", "--against=previous"]
    assert "`--time year,month`" in refusal("estimate", stars, new, *flags)
    assert answers(stars, new, *flags, f"--time={time}")["sample"][1] == f"2024 / {months[0]}"
    changes = answers(stars, new, "--time=year,month", "--against=previous")
    january, november, december, february = map(str, months)
    assert changes["by"] == [["2023", december], ["2024", january], ["2024", february]]
    assert changes["against"][0] == f"2023 / {november}"


@pytest.mark.parametrize("years", [(2023, 2024), ("FY23", "FY24"), ("2022/23", "2023/24")])
@pytest.mark.parametrize(
    "months", ["10 11 12 1 2 3 4 5 6 7 8 9", "Jul Oct Jan Apr", "Nov Dec Jan", "1 2 3"]
)
def test_a_fiscal_year_starts_where_its_rows_do(years, months, stars, new):
    rows = [(year, month) for year in years for month in months.split()]
    flags = ["--time=year,month", "--against=previous"]
    for order in (rows, rows[::-1]):
        write(
            new,
            {"year": [y for y, _ in order], "month": [m for _, m in order], "a": [1] * len(rows)},
        )
        assert answers(stars, new, *flags)["sample"] == [f"{y} / {m}" for y, m in rows[1:]]


def test_a_fiscal_year_in_no_order_is_refused(stars, new):
    write(new, {"FY": [24, 23, 24, 23], "month": ["Jan", "Oct", "Oct", "Jan"], "a": [1] * 4})
    assert "in which month" in refusal("estimate", stars, new, "--time=FY,month")


def test_quarters_within_their_years_follow_their_numbers(stars, new):
    write(new, {"year": [2023, 2024, 2024], "quarter": ["Q4", "Q1", "Q4"], "a": [1, 2, 3]})
    changes = answers(stars, new, "--time=year,quarter", "--against=previous")
    assert changes["against"] == ["2023 / Q4", "2024 / Q1"]
