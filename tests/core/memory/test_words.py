import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.memory.words import terms


def test_terms_are_the_stems_of_content_words_in_order():
    assert terms("I'm not walking Anna's dogs, 2 dogs!") == ["walk", "anna", "dog", "2", "dog"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("bought", "buying"),
        ("children", "child"),
        ("Café", "cafe"),
        ("ＴＯＫＹＯ", "Tokyo"),
        ("Anna’s", "anna"),
        ("собаками", "Собака"),
        ("ёлка", "елки"),
        ("l'école", "écoles"),
        ("los perros", "perro"),
        ("ｶﾒﾗ", "カメラ"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("猫", "我的猫很可爱"),
        ("北京", "我下个月去北京出差"),
        ("iPhone", "我买了iPhone手机"),
        ("ラーメン", "昨日はラーメンを食べました"),
        ("고양이", "고양이를 좋아해요"),
        ("แมว", "ฉันรักแมวมาก"),
        ("किताब", "मुझे किताबें पसंद हैं"),
    ],
)
def test_a_word_is_found_inside_a_sentence_of_any_script(word, sentence):
    assert set() < set(terms(word)) <= set(terms(sentence))


@pytest.mark.parametrize("text", ["", "what about you?", "а что это?", "你呢", "これは", "🙂 ..."])
def test_a_text_about_nothing_has_no_terms(text):
    assert terms(text) == []


@given(st.text())
def test_any_text_gives_terms_without_spaces(text):
    assert all(term.split() == [term] for term in terms(text))
