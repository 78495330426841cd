import pytest

from support.sessions import refused
from widgets.kits import antd, assets, element, layui, on, plain

pytestmark = pytest.mark.shared_tab

AS_TEXT = "value: undefined, onChange: (_, text) => set(text)"


def el_date(flags="", value="2025-01-15", format_="YYYY-MM-DD"):
    return element(f"<el-date-picker v-model=v value-format='{format_}' {flags}></el-date-picker>", value)


def laydate(settings="", attributes="", value="2025-01-15"):
    return layui(
        f"<input id=f name=f class=layui-input value='{value}' {attributes}>",
        f"layui.laydate.render({{elem: '#f', {settings}}})",
    )


def flatpickr(settings="", value="2025-01-15"):
    return assets("flatpickr/dist/flatpickr.min.css", "flatpickr/dist/flatpickr.min.js") + plain(
        f"<label for=f>Field</label> <input id=f value='{value}'>", "f.value", f"flatpickr(f, {{{settings}}})"
    )


@on(
    element_day_first=el_date("format=DD/MM/YYYY"),
    element_calendar_only=el_date(":editable=false"),
    antd_calendar_only=antd("DatePicker", f"{AS_TEXT}, inputReadOnly: true, defaultValue: dayjs('2025-01-15')"),
    layui_calendar_only=laydate(attributes="readonly"),
    flatpickr_in_words=flatpickr("altInput: true"),
    native=plain("<label>Field <input id=f type=date></label>", "f.value"),
)
def test_a_date_is_typed_or_picked(visit, saved, page):
    visit(page).fill("Field", "2023-11-03")
    assert saved() == "2023-11-03"


@on(
    element=el_date(":disabled-date='day => day.getDate() === 20'"),
    antd=antd("DatePicker", f"{AS_TEXT}, disabledDate: day => day.date() === 20", "2025-01-15"),
    layui=laydate("max: '2025-01-18'", "readonly"),
    flatpickr=flatpickr("disable: ['2025-01-20']"),
)
def test_a_day_that_is_not_offered_is_refused(visit, site, page):
    session = visit(page)
    with refused("rejected"):
        session.fill("Field", "2025-01-20")
        session.click("Save")
    assert site.events == []


@on(
    element=el_date("type=daterange", ["2025-01-15", "2025-01-16"]),
    antd=antd("DatePicker.RangePicker", f"{AS_TEXT}, defaultValue: [dayjs('2025-01-15'), dayjs('2025-01-16')]"),
    layui=laydate("range: true", "readonly", "2025-01-15 - 2025-02-16"),
    flatpickr=flatpickr("mode: 'range'", "2025-01-15 to 2025-01-16"),
)
def test_a_range_takes_its_two_ends(visit, saved, page):
    visit(page).fill("Field", ["2025-03-28", "2025-06-02"])
    assert saved() in (["2025-03-28", "2025-06-02"], "2025-03-28 - 2025-06-02", "2025-03-28 to 2025-06-02")


@on(
    element=element("<el-time-picker v-model=v value-format=HH:mm:ss></el-time-picker>"),
    antd_clock_only=antd("TimePicker", f"{AS_TEXT}, inputReadOnly: true"),
    layui_clock_only=laydate("type: 'time'", "readonly", ""),
    native=plain("<label>Field <input id=f type=time step=1></label>", "f.value"),
)
def test_a_time_is_typed_or_picked(visit, saved, page):
    visit(page).fill("Field", "14:35:00")
    assert saved() == "14:35:00"


def test_a_time_is_chosen_from_a_list_of_times(visit, saved):
    visit(element("<el-time-select v-model=v start=08:00 end=18:00></el-time-select>")).fill("Field", "14:30")
    assert saved() == "14:30"


@on(
    element=el_date("type=datetime", None, "YYYY-MM-DD HH:mm:ss"),
    antd_calendar_only=antd(
        "DatePicker", f"{AS_TEXT}, showTime: true, inputReadOnly: true, defaultValue: dayjs('2025-01-15')"
    ),
    layui_calendar_only=laydate("type: 'datetime'", "readonly", "2025-01-15 00:00:00"),
    flatpickr=flatpickr("enableTime: true, time_24hr: true, dateFormat: 'Y-m-d H:i:S'"),
)
def test_a_date_may_come_with_a_time(visit, saved, page):
    visit(page).fill("Field", "2025-03-04 14:35:00")
    assert saved() == "2025-03-04 14:35:00"


@on(
    element=el_date("type=month", "2025-01", "YYYY-MM"),
    layui_calendar_only=laydate("type: 'month'", "readonly", "2025-01"),
)
def test_a_month_is_typed_or_picked(visit, saved, page):
    visit(page).fill("Field", "2024-11")
    assert saved() == "2024-11"


@on(
    element=el_date("type=daterange start-placeholder=From end-placeholder=Until", None),
    antd=antd("DatePicker.RangePicker", f"{AS_TEXT}, placeholder: ['From', 'Until']"),
)
def test_the_ends_of_a_range_may_be_filled_one_after_the_other(visit, saved, page):
    session = visit(page)
    session.fill("From", "2025-03-28")
    session.fill("Until", "2025-06-02")
    assert saved() == ["2025-03-28", "2025-06-02"]


@on(
    element=el_date("type=datetimerange", None, "YYYY-MM-DD HH:mm:ss"),
    antd=antd("DatePicker.RangePicker", f"{AS_TEXT}, showTime: true"),
)
def test_a_range_may_come_with_times(visit, saved, page):
    ends = ["2025-03-28 08:00:00", "2025-06-02 17:30:00"]
    visit(page).fill("Field", ends)
    assert saved() == ends
