"""Totals, balances and cells that stand for several rows: what is counted, and what is said."""

from io import BytesIO

import pytest
import xlsxwriter

from surefoot.stop import Stop

SUM = "SELECT sum(x) FROM T"
QUARTERS = "Jan,10 Feb,11 Mar,12 Q1,33 Apr,9 May,10 Jun,11 Q2,30"
PIVOT = "North,315 Apples,110 Pears,205 South,142 Apples,71 Pears,58 Plums,13 Grand_Total,457"
ACCOUNTS = (
    "Income, Plants,500 Tools,300 Total_Income,800 Stock,240 Freight,45 Total_costs,285"
    " Gross_Profit,515 Rent,120 Other_current_expenses,33 Total_current_expenses,153 Net_Income,362"
)
TABULAR = (
    "North,Apples,110 ,Pears,205 North_Total,,315 South,Apples,71 ,Pears,58 South_Total,,129"
    " Grand_Total,,444"
)


@pytest.fixture(scope="session")
def table(load):
    """Spaces part the rows, and `_` is a space."""

    def table(text, header="item,x", **more):
        rows = [row.replace("_", " ").split(",") for row in text.split()]
        return load(header.split(","), *rows, **more)

    return table


def settled(found):
    assert not found.doubts
    return " ".join(cell for row in found.rows for cell in row)


@pytest.mark.parametrize(
    ("text", "more", "total", "left_out"),
    [
        (QUARTERS, {}, "63", "'Q1' (row 4), 'Q2' (row 8)"),
        (PIVOT, {}, "457", "'North' (row 1), 'South' (row 4), 'Grand Total' (row 8)"),
        ("A,3 a,1 b,2 B,4 c,4", {"levels": {1: 1, 2: 1, 4: 1}}, "7", "'A' (row 1), 'B' (row 4)"),
        ("a,1 b,2 A,3 c,4 B,4", {"levels": {0: 1, 1: 1, 3: 1}}, "7", "'A' (row 3), 'B' (row 5)"),
        ("a,1 Fruit,5 b,2 c,4", {"sums": {1: (0, 3)}}, "7", "'Fruit' (row 2)"),
        ("Opening_balance,100 a,-75 b,40 Closing_balance,65", {}, "-35", "'Opening balance'"),
        ("a,12 b,35 Carried_forward,47 Brought_forward,47 c,6", {}, "53", "'Brought forward'"),
        ("H1,743 Q1,412 Q2,331 H2,1901 Q3,1200 Q4,701 FY,2644", {}, "2644", "'FY' (row 7)"),
        ("FY,2644 Q1,412 Q2,331 H1,743 Q3,1200 Q4,701 H2,1901", {}, "2644", "'FY' (row 1)"),
        ("Opening_stock,150 a,42 b,-31 Closing_stock,161", {}, "11", "'Opening stock'"),
        ("a,60 of_which_b,25 c,17 Total,77", {}, "77", "'of which b' (row 2)"),
    ],
)
def test_what_is_proven_no_data_is_left_out_and_named(table, text, more, total, left_out):
    found = table(text, **more).query(SUM)
    assert settled(found) == total and left_out in " ".join(found.warnings)


def test_a_result_that_leaves_nothing_out_says_nothing(table):
    assert not table(PIVOT).query("SELECT x FROM T WHERE item = 'Plums'").warnings


@pytest.mark.parametrize(
    ("text", "more", "named"),
    [
        ("Jan,10 Feb,20 Q1,30 Apr,20 May,20 Q2,40", {}, "'Q1' (row 3), 'Q2' (row 6)"),
        ("Jan,1041 Feb,1132 Mar,1218 Q1,3391 Apr,977", {}, "'Q1' (row 4)"),
        ("Opening_balance,100 a,-75 b,40", {}, "'Opening balance' (row 1)"),
        ("Fruit,100 Figs,100 Veg,50 Leek,20 Kale,30", {}, "'Fruit' (row 1), 'Veg' (row 3)"),
        ("A,60 a,25 B,17", {"levels": {1: 1}}, "'a' (row 2)"),
    ],
)
def test_what_may_be_no_data_is_counted_and_in_doubt(table, text, more, named):
    found = table(text, **more).query("SELECT count(*) FROM T")
    assert found.rows == [[str(len(text.split()))]] and named in found.doubts[0]


def test_a_dated_row_that_all_others_come_to_puts_both_ends_in_doubt(table):
    text = "2024-05-01,Start,150 2024-05-03,a,-212 2024-05-09,b,31 2024-05-31,End,-31.5"
    assert not table(text, "day,item,x").query(SUM).doubts
    found = table(text.replace("b,31", "b,30.5"), "day,item,x").query(f"{SUM} WHERE x > 0")
    assert "row 1" in found.doubts[0] and "row 4" in found.doubts[0]


def test_a_balance_that_makes_both_sides_of_an_account_agree_is_no_payment(table):
    text = "Sales,730, Rent,,120 Wages,,310 By_balance_c/d,,300 Total,730,730"
    assert settled(table(text, "item,y,x").query(SUM)) == "430"
    found = table(f"To_balance_b/d,500, {text.replace('730', '230', 1)}", "item,x,y").query(SUM)
    assert found.rows == [["230"]] or "'To balance b/d'" in found.doubts[0]


@pytest.mark.parametrize(
    ("formula", "value"),
    [("ROUND(SUM(B2:B3),0)", 30), ("SUBTOTAL(109,Costs[x])", 30), ('SUMIF(A2:A3,"b",B2:B3)', 20)],
)
def test_a_formula_over_its_own_column_is_not_added(database, tables_in, formula, value):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet()
        for n, row in enumerate([("item", "x"), ("a", 10), ("b", 20), ("Spend",)]):
            sheet.write_row(n, 0, row)
        sheet.write_formula("B4", formula, value=value)
    database.add("t9005", *tables_in("a.xlsx", file.getvalue()))
    found = database.query("SELECT sum(x) FROM t9005", Stop())
    assert settled(found) == "30"


def test_a_ditto_mark_stands_for_the_cell_above(table):
    pens = table('East,a,12 ",b,31 ",c,9 West,a,40', "region,item,x")
    found = pens.query(f"{SUM} WHERE region = 'East'")
    assert settled(found) == "52" and "Filled in from the cell above" in found.warnings[0]


def test_naming_a_group_does_not_settle_a_row_in_it(table):
    found = table("N,a,4 S,a,1 S,b,2 Total,,7 S,c,9", "region,item,x").query(
        f"{SUM} WHERE region = 'S'"
    )
    assert "'S' (row 5)" in found.doubts[0]


def test_a_total_by_chance_gives_way_to_the_total_that_includes_it(table):
    assert settled(table("a,210 b,243 Total,453 c,75 Closing_balance,981").query(SUM)) == "981"


def test_a_kind_of_record_called_average_keeps_every_row(load):
    kinds = ["Average", "Slim", "Average", "Tall"]
    rows = [(f"Person {n}", kinds[n % 4], 170 + n % 3, 5) for n in range(400)]
    found = load(["who", "build", "x", "y"], *rows).query("SELECT count(*), sum(y) FROM T")
    assert settled(found) == "400 2000" and not found.warnings


def test_codes_that_count_up_again_and_again_are_no_subtotals(load):
    rows = [(name, n % 3 + 1) for n, name in enumerate("abcdefghijkl")]
    assert settled(load(["item", "x"], *rows).query(SUM)) == "24"


def test_a_part_is_not_taken_for_the_difference_of_two_totals(table):
    text = (
        "Cash,2517,1958 Plant,6657,5852 Total_assets,9174,7810 Loans,1789,1612 Bonds,2998,2561"
        " Total_debt,4787,4173 Shares,4177,3520 Minority,210,117 Total_equity,4387,3637"
    )
    kinds = table(text, "item,x,y").column("SELECT item FROM T_all WHERE row_kind = 'total'")
    assert kinds == ["Total assets", "Total debt", "Total equity"]


def test_balances_in_a_column_of_their_own_are_no_payments(table):
    text = "Opening_balance,,100 Rent,30,70 Food,5,65 Closing_balance,,65"
    assert settled(table(text, "item,out,balance").query("SELECT count(*) FROM T")) == "2"


def test_a_balance_may_have_a_reference_as_the_payments_do(table):
    text = "Opening_balance,OB,1000 Rent,SO,-750 Pay,BAC,400 Closing_balance,CB,650"
    assert settled(table(text, "item,ref,x").query(SUM)) == "-350"


def test_a_currency_that_only_the_balances_have_does_not_hide_them(table):
    text = "Opening_balance,$7867 a,326 b,1472 c,(2372) Closing_balance,$7293"
    assert settled(table(text).query(SUM)) == "-574"


def test_totals_that_lie_apart_from_their_parts_are_found_together(table):
    text = "Men,A,41 Men,B,57 Women,A,38 Women,B,66 Total,A,79 Total,B,123"
    people = table(text, "sex,town,x")
    assert settled(people.query(SUM)) == "202"
    assert settled(people.query(f"{SUM} WHERE sex = 'Total' AND town = 'B'")) == "123"


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT x FROM T WHERE item = 'Total current expenses'", "153"),
        ("SELECT sum(x) FROM T WHERE lower(item) = 'total income'", "800"),
        ("SELECT 'é', max(x) FROM T AS t WHERE t.item ILIKE '%gross%'", "é 515"),
        ("SELECT x FROM T WHERE item LIKE '%current expenses'", "33 153"),
        ("SELECT x FROM T WHERE item IN ('Rent', 'Net Income')", "120 362"),
        ("SELECT sum(CASE WHEN item = 'Net Income' THEN x ELSE 0 END) FROM T", "362"),
        (
            "SELECT a.x - b.x FROM T a JOIN T b ON b.item = 'Rent' WHERE a.item = 'Net Income'",
            "242",
        ),
        ("SELECT (SELECT x FROM T WHERE item = 'Net Income') - count(*) FROM T", "356"),
        ("SELECT max(x) FROM T WHERE item != 'Net Income' AND item NOT LIKE 'Gross%'", "500"),
        ("SELECT max(CASE WHEN item = 'Total Income' THEN 0 ELSE x END) FROM T", "500"),
        ("SELECT count(*) FILTER (item = 'Net Income'), count(*) FROM T", "0 6"),
        ("SELECT item FROM T ORDER BY x DESC LIMIT 1", "Plants"),
    ],
)
def test_a_total_is_there_for_just_the_part_of_a_query_that_asks_for_it(table, sql, value):
    assert settled(table(ACCOUNTS).query(sql)) == value


def test_a_total_that_is_looked_up_is_the_row_behind_the_result(table):
    rows, _ = table(ACCOUNTS).rows_behind("SELECT x FROM T WHERE item = 'Total costs'")
    assert [(it.row, it.cells["x"]) for it in rows] == [(7, "285")]


@pytest.mark.parametrize(
    ("text", "header", "sql", "said"),
    [
        (ACCOUNTS, "item,x", SUM, "own totals subtract"),
        (ACCOUNTS, "item,x", f"{SUM} WHERE item LIKE '%current expenses'", "'Total current"),
        (TABULAR, "region,item,x", f"{SUM} WHERE region LIKE '%total'", "'Grand Total'"),
        (TABULAR, "region,item,x", f"{SUM}_all", "rows that are none"),
        ("a,10 b,25 c,7 Total,52", "item,x", f"{SUM} WHERE item != 'Total'", "come to 42"),
        ("2024-03-01,a,14 2024-03-02,b,27 2024-03-31,March_total,41", "d,item,x", SUM, "March"),
        ("a,10 b,25 c,7 Total,42 Count,3", "item,x", SUM, "'Count' (row 5)"),
        ("a,1,10 b,4,25 c,2,7 Total,7,32", "item,y,x", SUM, "'32' (x, row 4)"),
    ],
)
def test_a_sum_that_the_tables_own_totals_contradict_is_in_doubt(table, text, header, sql, said):
    assert said in " ".join(table(text, header).query(sql).doubts)


def test_a_total_of_more_rows_than_are_listed_leaves_a_sum_of_two_alone(table):
    found = table("a,10 b,25 c,7 Total,520").query(f"{SUM} WHERE item IN ('a', 'b')")
    assert settled(found) == "35"


@pytest.mark.parametrize("condition", ["= 'North'", "LIKE 'North%'"])
def test_a_group_that_is_named_once_is_filled_down_where_its_total_proves_it(table, condition):
    found = table(TABULAR, "region,item,x").query(f"{SUM} WHERE region {condition}")
    assert settled(found) == "315" and "Filled in from the cell above" in " ".join(found.warnings)


def test_without_proof_a_name_written_once_is_in_doubt_where_it_matters(table):
    fruit = table("North,Apples,110 ,Pears,205 South,Figs,71", "region,item,x")
    assert "row 2" in fruit.query(f"{SUM} WHERE region = 'North'").doubts[0]
    assert settled(fruit.query(f"{SUM} WHERE region = 'South'")) == "71"


def test_a_name_written_once_in_the_last_column_is_in_doubt_too(table):
    fruit = table("Apples,110,North Pears,205, Figs,71,South", "item,x,region")
    assert "row 2" in fruit.query(f"{SUM} WHERE region = 'North'").doubts[0]
    assert settled(fruit.query(SUM)) == "386"


@pytest.mark.parametrize(("sheet", "total"), [("Costs", "3"), ("Elsewhere", "6")])
def test_a_sum_of_a_named_tables_column_is_not_added(database, tables_in, sheet, total):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheets = {name: book.add_worksheet(name) for name in ("Costs", "Elsewhere")}
        for n, row in enumerate([("item", "x"), ("a", 1), ("b", 2), ("c",)]):
            sheets["Costs"].write_row(n, 0, row)
        columns = [{"header": "item"}, {"header": "x"}]
        sheets[sheet].add_table("A1:B3", {"name": "Spent", "columns": columns})
        sheets["Costs"].write_formula("B4", "SUM(Spent[x])", value=3)
    database.add(name := f"t900{total}", tables_in("a.xlsx", file.getvalue())[0])
    assert settled(database.query(f"SELECT sum(x) FROM {name}", Stop())) == total


def test_a_date_written_once_a_day_is_filled_down(table):
    days = table("2024-03-13,a,4 ,b,51 ,c,8 2024-03-15,d,12 ,e,3", "day,item,x")
    assert settled(days.query(f"{SUM} WHERE day = '2024-03-13'")) == "63"


def test_missing_values_are_not_filled_down(table):
    people = table("Oslo,Al,4 ,Bo,5 Rome,Cy,7 Oslo,Di,1 Rome,Ed,2 Oslo,Fay,9", "city,item,x")
    assert settled(people.query(f"{SUM} WHERE city = 'Oslo'")) == "14"


def test_a_merged_figure_is_added_once_in_a_sheet_and_in_doubt_in_a_document(table):
    text, merged = "Lamp,8 Bulb,8 Rug,15", {"copies": {1: [1]}}
    sheet = table(text, first_column=1, **merged)
    assert settled(found := sheet.query(SUM)) == "23" and "counted once" in found.warnings[0]
    assert settled(sheet.query("SELECT x FROM T WHERE item = 'Bulb'")) == "8"
    assert sheet.query("SELECT sum(x * 2) FROM T").doubts
    assert "merged cell" in table(text, **merged).query(SUM).doubts[0]


def test_the_rows_of_a_compact_pivot_know_their_group(database, tables_in):
    text = "item,x\nNorth,5\n  Apples,2\n  Pears,3\nSouth,4\n  Apples,4"
    database.add("t9004", *tables_in("a.csv", text))
    found = database.query("SELECT row_heading, sum(x) FROM t9004 GROUP BY 1 ORDER BY 1", Stop())
    assert settled(found) == "North 5 South 4"
