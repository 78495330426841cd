import pytest

from surefoot.text.encoding import EXPORT_ENCODINGS, encoding_of


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("张三 上海贸易有限公司", "gbk"),
        ("陳大文 林美玲", "big5"),
        ("Müller Schröder", "cp1252"),
        ("张三 李四", "utf-16-le"),
    ],
)
def test_a_few_names_after_much_english_are_read(names, encoding):
    text = "Order,Customer\n" + "SO-1,Alder Ltd\n" * 5000 + "".join(f"SO-2,{name}\n" for name in names.split())
    data = text.encode(encoding)
    assert data.decode(encoding_of(data, EXPORT_ENCODINGS))[-40:] == text[-40:]


@pytest.mark.parametrize("word", ["沪", "王", "张三"])
def test_a_gbk_file_with_one_word_of_chinese(word):
    assert encoding_of(f"Number,Amount\n{word}-1,-3\n{word}-2,7\n".encode("gbk"), EXPORT_ENCODINGS) == "gb18030"
