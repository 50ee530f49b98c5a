"""How HexChat's translations tell that a channel closes or opens.

Their other events are left unread. These must not be, or a closed period would become public and
its key be stored as an action. Word order varies, so a row is known by the words that it holds.
"""

_MODES = (
    "estableix els? mode|tilstand|setzt Mod|Modes:|κατάσταση|λειτουργίες|pone modo|modos:"
    "|a (?:mis|activé) le mode|Canal .* mode :|mód(?:ot|okat|jai)|atur mode|Kanal .* mod(?:e|er):"
    "|modalità|모드|상태|nustato|veiksenos|setter (?:flagg|modus)|Kanalflagg|ustawia|tryby:"
    "|(?:definiu|ajustou) os? modo|Modos do canal|[Рр]ежим|mënyr|sätter läge|โหมด|kip(?:i|ler)|模式"
)
_KEY = (
    "paraula clau del canal|[Kk]anal-?(?:nøgleord|nøkkelord|passord|nyckelord)|Channel-Schlüssel"
    "|κλειδί καναλιού|contraseña del canal|(?:mot-clé|mot de passe) du canal|csatorna kulcsszavát"
    "|password kanal|kata kunci saluran|parola chiave del canale|대화방 암호|kanalo raktažodį"
    "|hasło kanału|(?:palavra-chave|keyword) do canal|remover channel keyword|ключевое слово канала"
    "|fjalëkyç kanali|รหัสผ่านของห้องสนทนา|kanal anahtar kelimesini|频道密码"
)
_SETS = (
    "estableix|s[æä]tter|Setter|setzt|pone|définit|beállítja|tetapkan|ha impostato|nustato|ustawia"
    "|definiu|mudou|cakton|设置|대화방 암호를 .* 지정했습니다$|kanal .* ayarlar$"
)
_REMOVES = (
    "suprimeix|fjerner|entfernt|αφαιρεί|quita|a enlevé|törli|menghapus|ha rimosso|pašalina|usuwa"
    "|remove[ru]|убрал|heq|tar bort|ลบ|取消了|대화방 암호를 제거했습니다$|kanal .* kaldırır$"
)

CLOSING_CHANGE = (
    rf"(?=.*(?:{_MODES}))(?=.*(?<![^\s\[])[#&]\S)"  # A user's own `+i` names no channel.
    r".*?[\s\[](?P<text>(?=[A-Za-z+-]*[ik])[+-][A-Za-z+-]+)(?![^\s\](]).*"
)
KEY_CHANGES = {
    "+k": rf"(?=.*(?:{_KEY}))\S+ (?:{_SETS}).*",
    "-k": rf"(?=.*(?:{_KEY}))\S+ (?:{_REMOVES}).*",
}
