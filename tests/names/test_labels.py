"""Telling names from other text on screen."""

import pytest

from castline.names.labels import LIKELY, POSSIBLE, read_label


@pytest.mark.parametrize(
    ("text", "name", "role"),
    [
        ("LOVELACE, ADA (she/her) | Acme", "Ada Lovelace", "Acme"),
        ("ADA LOVELACE (R-LA) I HEAD OF RESEARCH", "Ada Lovelace", "HEAD OF RESEARCH, R-LA"),
        ("Dr. Grace Hopper, PhD", "Grace Hopper", "Dr., PhD"),
        ("Reporter: Ada Lovelace", "Ada Lovelace", "Reporter"),
        ("Acme | Ada Lovelace", "Ada Lovelace", "Acme"),
        ("Ada Lovelace, Acme", "Ada Lovelace", "Acme"),
        ("\u25b6 RONALD MCNAIR", "Ronald McNair", ""),
        ("Zoë O'Brien (Host)", "Zoë O'Brien", ""),
        ("José Álvarez-Núñez", "José Álvarez-Núñez", ""),
        ("priya raman", "Priya Raman", ""),
        ("van der Berg, Anna", "Anna van der Berg", ""),
        ("priya.raman", "Priya Raman", ""),
        ("Rt Hon Ada Lovelace", "Ada Lovelace", "Rt Hon"),
        ("Dubois, Oluwaseyitan", "Oluwaseyitan Dubois", ""),
        ("Will Smith", "Will Smith", ""),
        ("王伟", "王伟", ""),
        ("本台记者 刘洋", "刘洋", "本台记者"),
        ("田中 太郎", "田中 太郎", ""),
        ("佐藤 健 社長", "佐藤 健", "社長"),
    ],
)
def test_a_name_is_cleaned_and_its_role_kept_apart(text, name, role):
    label = read_label(text)
    assert (label.name, label.role) == (name, role)
    assert label.likeness >= LIKELY


@pytest.mark.parametrize(
    "text",
    [
        *("iPhone", "Ada's iPhone", "Galaxy S21", "Conference Room B", "MN", "", ","),
        *("NEW ORLEANS", "CAPITOL HILL", "Austin, Texas", "Santa Monica", "Sky Sports"),
        *("ada.lovelace.com", "Otter.ai", "Node.js"),
        *("ADA LOVELACE RESIGNS", "Tributes paid to Ada Lovelace", "Ada Lovelace: I quit"),
        *("WITH ADA LOVELACE", "Directed by Ada Lovelace", "Thanks, John.", "Quarterly Results"),
        *("北京", "新闻联播", "马上回来", "今日のニュース", "東京都"),
    ],
)
def test_other_text_is_no_name(text):
    label = read_label(text)
    assert label is None or label.likeness < POSSIBLE
