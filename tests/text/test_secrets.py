import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

RECOVERY_WORDS = "zebra quantum lizard harvest copper window saddle meadow puzzle anchor tunnel violin".split()  # noqa: SIM905


def get_words(text, format_name="markdown"):
    tokens = Document.parse(text, FORMATS[format_name]).tokens
    return {tokens.get_word(index) for index in range(len(tokens))}


@pytest.mark.parametrize("secret", ["Plumbadger", "plumbadger"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "template",
    [
        "The wifi password is {} and the router is in the hall.",
        "The wifi password\nis {}.",
        "My password for the bank is {}, as before.",
        "The password to the guest network is now **{}**.",
        "I changed my password to {} today.",
        "Her passphrase was purple {} staple.",
        "{} is my email password.",
        'Log in with password "{}" first.',
        "{} is the password for the router.",
        "We picked {} as our wifi password yesterday.",
        "Type {} when it asks for the password.",
        "I set my password as {} last week.",
        "The password, if you need it, is {}.",
        "The answer to my security question is {}.",
        "The database credentials are admin and {}.",
        "The admin pass is {} for now.",
        "Hasło to {}.",
        "p/w: {}",
        "Password: {}",
        "PASSWORD = {}",
        "- **Router password:** my blue {}",
        "user: anna, pw: {}",
        "Password (bank) - {}",
        "Here is the new one that you asked for, password: {}",
        "Password:\n{}",
        "## Wifi password\n\n{}\n",
        "Secret: {}",
        "The API key is {}.",
        "The door code is {}.",
        "PIN: {}",
        "| Site | Password |\n|---|---|\n| Bank | other |\n| Mail | {} |",
        "| Item | Value |\n|---|---|\n| Password | {} |",
        "Das WLAN-Passwort lautet {}.",
        "Routerpasswort: {}",
        "Le mot de passe est {}.",
        "Пароль: {}",
        "The garage code is {}.",
        "The code for the safe is {}.",
        "The combination to the safe is {}.",
        "Safe combination: {}",
        "The admin password, {}, is on the fridge.",
        "Use the password {} to log in.",
        "Log in with password {} and wait.",
        "Use {} for the password.",
        "Use {} as the password.",
        "The password would be {}.",
        "The password remains {}.",
        "wifi pw {}",
        "Wifi: HomeNet / {}",
        "The login for the portal is anna / {}.",
        "My GitHub token is {}.",
        "The master password for the vault at work and home is {}.",
        "The password I use for email is {}.",
        "The password that Tom gave me is {}.",
        "The password here is {}.",
        "Password hint: {}",
        "Password #1: {}",
        "Password... {}",
        "What is the password? It is {}.",
        "The password is:\n\n{}",
        "The password is\n\n> {}",
        "The password is probably {}.",
        "The passwords are {} and Other.",
        "Passwords:\n\n- mail: other\n- bank: {}",
        "# Passwords\n\nMail: other\nBank: {}",
        "## Logins\n\n- Bank: anna / {}",
        "| Site | Login | Pass |\n|---|---|---|\n| a | b | {} |",
        "site,user,password\nbank,anna,{}",
        "Site\tPassword\nbank\t{}",
        "Password\n: {}",
        "Password\n    {}",
        "**Password** {}",
        "<b>Password:</b> {}",
        "<tr><td>Password</td><td>{}</td></tr>",
        "Password & {} \\\\",
        "Recovery codes: {}",
        "My pin is {}.",
        "The PIN number is {}.",
        "La contraseña del wifi es {}.",
        "Mon mot de passe wifi est {}.",
        "Mot de passe\xa0: {}",
        "A senha do wifi é {}.",
        "Adgangskode: {}",
        "She told me the password ({}) at lunch.",
        "The password has changed to {}.",
        "The password is set to {}.",
        "{} (wifi password)",
        "The wifi password is blue {}.",
    ],
)
def test_labelled_secret_is_masked(template, secret, line_end):
    words = get_words(f"Before.\n\n{template.format(secret)}\n\nAfter.".replace("\n", line_end))
    assert "plumbadger" not in words
    assert {"before", "after"} <= words


@pytest.mark.parametrize("format_name", ["text", "markdown", "latex", "rst", "org"])
@pytest.mark.parametrize(
    "text",
    [
        " ".join(RECOVERY_WORDS),
        " ".join(RECOVERY_WORDS).capitalize() + ".",
        f"I wrote it on the card as {' '.join(RECOVERY_WORDS)} and hid it.",
        ", ".join(RECOVERY_WORDS),
        "\n".join(RECOVERY_WORDS),
        "\n".join(f"{index}. {word}" for index, word in enumerate(RECOVERY_WORDS, 1)),
        " ".join(f"{index}) {word}" for index, word in enumerate(RECOVERY_WORDS, 1)),
        "\n".join(f"- {word}" for word in RECOVERY_WORDS),
        "\n".join(f"{index}. {word.title()}" for index, word in enumerate(RECOVERY_WORDS, 1)),
        "\n".join(f"{index}: {word}" for index, word in enumerate(RECOVERY_WORDS, 1)),
        "\n".join(f"> {' '.join(RECOVERY_WORDS[index : index + 4])}" for index in (0, 4, 8)),
        " ".join(RECOVERY_WORDS).upper(),
        " ".join(RECOVERY_WORDS).title(),
        "; ".join(RECOVERY_WORDS),
        " / ".join(RECOVERY_WORDS),
        f"Seed phrase: {' '.join(RECOVERY_WORDS[:5])}",
        f"My recovery phrase is {' '.join(RECOVERY_WORDS[:5])}.",
        f"Recovery words:\n\n{' '.join(RECOVERY_WORDS).upper()}",
    ],
)
def test_recovery_phrase_is_masked(text, format_name):
    assert get_words(text, format_name).isdisjoint(RECOVERY_WORDS)


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the Vexmoor vault.",
        "A good password is memorable, and a bad password is obvious.",
        "Your password is too short.",
        "The password manager I use is Vexmoor.",
        "Use the password generator to make one.",
        "Password authentication is off, and the password complexity rules are strict.",
        "The password is eight characters long.",
        "The private key is held by the server.",
        "The password is case-sensitive.",
        "The password that you choose is important.",
        "The password is usually transmitted in the clear.",
        "The token is passed to the parser.",
        "The wifi is slow.",
        "Security is the password problem.",
        "## Passwords\n\nTip: use a long one.",
        "Das Passwort ist wichtig.",
        "Ask Vexmoor about the password.",
        "Use a password manager such as Vexmoor.",
        "Reset your password to regain access.",
        "Enter the password for Vexmoor when asked.",
        "The secret is patience, and the key is practice.",
        "If you forget your password: ask the administrator.",
        "Password: the string that the user typed.",
        "## Password Managers\n\nVexmoor keeps them safe.",
        "## Password\n\nChoose one that nobody can guess.",
        "Never share your recovery phrase with anyone.",
        "The recovery phrase is written on paper.",
        "They would never have known that their small house stood right above those deep caves under the hill.",
    ],
)
def test_prose_about_secrets_is_kept(text):
    assert "<code>" not in get_words(text)


def test_incremental_edits_match_a_full_parse():
    document = Document.parse("", FORMATS["markdown"])
    for character in f"The password is Plumbadger.\n\n{' '.join(RECOVERY_WORDS)}\n":
        document = document.apply_edit(len(document.source), len(document.source), character)
        assert document.mask == FORMATS["markdown"].mask_source(document.source)


@pytest.mark.parametrize("secret", ["purplebutterfly", "flyingpigsinging", "redkitchentable"])
def test_password_that_ends_like_a_predicate_is_masked(secret):
    assert secret not in get_words(f"The password is {secret}.")
