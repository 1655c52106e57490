"""Given names and surnames that are common somewhere, by which a list of people is known."""

import re
import unicodedata

_NAMES = """
aaron abdul adam adrian agnieszka ahmad ahmed aisha alan albert alberto alejandro alessandro alex
alexander alexandra alexandre ali alice alicia amanda amelia amina amir amit amy ana anders andre
andrea andreas andrew andrzej angela anil anita anja ann anna anne anthony antoine antonio arjun
arthur ashley astrid ayse barbara beatriz ben benjamin bernd beth betty bill birgit bob brenda brian
bruno camille carl carla carlos carmen carol caroline catherine charles charlie charlotte chiara
chloe chris christian christina christine christopher claire clara claudia cristina dan daniel
daniela dave david deborah deepak dennis diana diane diego dieter dmitri dominik donald donna
dorothy edward elena elias elisabeth elizabeth ella ellen emil emily emma emre eric erik erin ethan
eva eve ewa fatima fatma felix fernando finn fiona florian francesca francesco francisco francois
frank fred gabriel gabriela gary george giovanni giulia giuseppe grace greta hana hanna hannah hans
harry hassan heidi heike helen helena helga henry hiroshi hugo ian ibrahim ines ingrid irene irina
isabel isabella isabelle ivan jack jacob jacques jakob james jan jana jane janet jason javier jean
jeffrey jennifer jenny jens jessica jill jim joan joanna joao joe johan johanna johannes john jonas
jonathan jorg jorge jose joseph joshua juan judith judy jules julia julian julie julien jurgen
justin karen karin karl katarzyna kate katharina katherine kathleen katja kelly kenji kenneth kevin
kim klaus krzysztof lara lars laura lauren lea lena leo leon liam lily linda lisa lorenzo louis
louise luca lucas lucia lucy luis luisa lukas luke magdalena manon manuel marc marco marek margaret
maria marie marina mario mark markus marta martha martin martina mary mateo matteo matthew matthias
max maya megan mehmet mei melanie melissa mia michael michel michelle miguel mike mohamed mohammed
monica monika moritz muhammad mustafa nadia nancy natalia natalie nathalie nathan neha nicholas
nicolas nicole nils nina noah nora olga oliver olivia olivier omar oscar pablo pamela paolo patricia
patrick paul paula pedro peter petra philip philipp philippe pierre piotr pooja priya rachel rafael
rahul raj ravi raymond rebecca ricardo richard robert roberto ronald rosa ruth ryan sabine sally sam
samantha samuel sandra sanjay sara sarah scott sean sebastian sergei sergio sharon silvia simon
simone sofia sophia sophie stefan stefanie stephanie stephen steve steven sue susan susanne sven
sylvie tanja tatiana teresa theo thomas tim timothy tina tobias tom tomasz tony ursula uwe valentina
vera victor vikram vincent walter wei wendy william wolfgang yuki yusuf zainab zoe
adams allen anderson andersson baker bauer becker bernard bianchi campbell chen choi clark costa
davies davis dubois dupont durand edwards evans fernandez ferrari fischer garcia gomez gonzalez
gupta hansen harris hernandez hoffmann huang hughes ito ivanov jackson jansen jensen johansson
johnson jones kaya khan koch kowalski kumar laurent lee lefebvre leroy lewis li liu lopez martinez
meier meyer miller moore moreau mueller muller murphy nguyen nielsen novak nowak oliveira patel
pereira perez richter roberts robinson rodriguez rossi russo sanchez santos sato schmidt schneider
schulz sharma silva singh smith suzuki takahashi tanaka taylor thompson tran wagner walker wang
watanabe weber williams wilson wright wu yang yilmaz zhang zhao
александр алексеи анастасия андреи анна дмитрии екатерина елена иван ирина мария михаил наталья
ольга сергеи татьяна
"""
_KNOWN = frozenset(_NAMES.split())
# Chinese, Japanese and Korean names are written without spaces, and start with the surname.
_EAST_ASIAN = re.compile(
    r"([王李张張刘劉陈陳杨楊赵趙吴吳김이박최정]|佐藤|鈴木|高橋|田中|伊藤|渡辺)\w{0,3}"
)


def has_common_name(label: str) -> bool:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    return bool(
        _KNOWN.intersection(re.findall(r"[^\W\d_]+", plain)) or _EAST_ASIAN.fullmatch(label)
    )
