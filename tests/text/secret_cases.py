"""Made-up secrets, each in «» among what must stay, and texts that only look like them."""

SECRETS = """
https://app.example.com/reset?token=«x7Kp2mQ»&lang=en
https://example.com/cb?code=«4/0AX4XfWh»&state=«af0ifjsldkj»
https://example.com/#access_token=«abcdef»
GET /v1/items?page=2&api_key=«letmein» HTTP/1.1
https://files.example.net/a.pdf?sv=2022-11-02&sig=«r%2BZ9k%3D»
https://zoom.example/j/7?pwd=«Qm9vaw»
see https://ex.am/p?t=«8f3kd92m».
<a href="/u?a=1&amp;sid=«k3j4»">
postgres://«admin:hunter2@db.internal»:5432/app
redis://«:sunshine@cache»:6379/0
mongodb+srv://«app:p@ss/w0rd@cluster0.example.net»/test
amqp://«guest:1234@10.0.0.4»
«root:tiger@tcp»(db:3306)/shop
jdbc:oracle:thin«:scott/tiger@dbhost»:1521
Server=db;User Id=sa;Password=«sunshine»;Database=shop
Uid=sa;Pwd=«Tr0ub4dor&3»;
host=db user=app password=«opensesame» dbname=shop
DB_PASSWORD=«"two words"»
export STRIPE_SECRET=«abcdefg»
{"password": «"correct horse"», "user": "jo"}
client_secret: «9f8e7d-abc»
<password>«marmalade»</password>
Password: «marmalade»
My password is «Summer2024!»
the password for the guest wifi is «BlueHorse».
I changed my password to «n3w-one», twice
Passwort: «Geheim»
mot de passe : «soleil»
Mi contraseña es «gato1234»
пароль: «солнце»
비밀번호는 «abc123»
密码：«abc123»
curl -u admin:«opensesame» https://example.com
mysql -u root -p«S3cret» shop
psql --password «opensesame»
CREATE USER jo IDENTIFIED BY «'opensesame'»;
Authorization: Basic «am86cHc=»
Bearer «mF_9.B5f-4.1JqM»
Cookie: login=«ab12»; theme=dark
JSESSIONID=«1A530637»
my PIN is «4821»
CVV: «737», thanks
Your verification code is «482 913».
sort code «20-45-77»
passport number «C01234567»
Tel. «555 0173»
phone: «2012-2019»
from «203.0.113.42» port 22
«10.0.0.1»:8080
«8.8.8.8».
«192.168.1.0»/24
[«2001:db8::8a2e:370:7334»]:443
«2001:0db8:85a3:0000:0000:8a2e:0370:7334»
«fe80::1»%eth0
::ffff:«192.0.2.128»
«00:1A:2B:3C:4D:5E»
«00-1a-2b-3c-4d-5e»
«20 12 34 56»
«412 34 567»
«9123 4567»
«6123-4567»
«91234567»
«+45 20123456»
«+65 6123 4567»
«(02) 9876 5432»
«06.12.34.56.78»
«+33 (0)6 12 34 56 78»
«+49 (0) 30 901820»
«02/123 45 67»
«612 345 678»
«+7 (495) 123-45-67»
«(11) 91234-5678»
«+91 98765 43210»
«1-800-555-0173»
«0412.345.678»
«415\u00a0555\u00a00173»
«+1 415\u2011555\u20110173»
«078-05-1120»
«123.456.789-09»
«900101-1234567»
«19850412-1234»
«3782 822463 10005»
order «4539148803436467»
«GB29 NWBK 6016 1331 9268 19»
«NL91 ABNA 0417 1643 00»
«FR14 2004 1010 0505 0001 3M02 606»
«DE89370400440532013000»
«QQ 12 34 56 C»
«jo.doe%40example.com»
https://example.com/u?email=«jo%2Bnews%40mail.example.org»&list=3
«jo%2540example.com»
«jo [at] example [dot] com»
«jo(at)example.de»
«jo dot doe at example dot com»
mailto:«jo@example.com»
«12345678@163.com»
«jo@ex\u200bample.com»
«QK7JG-ZPHTM-C47JM-9XPGT-3V62T»
«192[.]0[.]2[.]7»
**Password:** «abc»
«xoxb-1234-5678-abcdefghijkl»
«da39a3ee5e6b4b0d3255bfef95601890afd80709»
«QzXjVkWyAbCdEfGhIjKlMnOpQr»
«Zq7X-v9Jk2_Qw8Vb4Yx6»
/tmp/«123e4567-e89b-12d3-a456-426614174000».txt
https:«//hooks.example.com/services/T0123/B0456/Zq7Xv9Jk2Qw8Vb4Yx6KzAb3d»
""".strip().split("\n")

LOOK_ALIKES = """
2024-01-15 10:23:45,123
2024-01-15T10:23:45.123456789+01:00
15.01.2024 10.30
15. 1. 2024
01-15-2024
20240115
20240115T102345Z
20240115-102345
15/Jan/2024:10:23:45 +0100
01/15/2024 - 02/15/2024
2024-01-15 - 2024-02-15
15.01.24–20.01.24
March 3 2024 10:30
1914–1918
(1809 - 1865)
2019 2020 2021
100-2000
10000-20000
10 000 - 20 000
ports 8080-8090
pp. 1234–1256
0900-1730
9.00 - 17.30
4.17.21
10.0.19045.3803
120.0.6099.109
Chrome/120.0.0.0
version 2.4.1.7
v1.2.3.4
5.15.0-91-generic
535.104.05
2024.1.15
1.2.3 - 1.4.10
lodash@4.17.21
@angular/core@17.0.0-rc.1
npm:react@18.2
actions/checkout@v4.1.1
logo@2x.png
git@github.com:team/repo.git
CVE-2021-44228
cve-2023-123456
GHSA-jfh8-c2jp-5v3q
RHSA-2024:1234
KB5034441
0x80070005
ISBN 978-3-16-148410-0
order #12345678
INV-2024-000123
commit da39a3ee5e6b4b0d3255bfef95601890afd80709
/var/log/nginx/access-2024-01-15.log
/usr/lib/x86_64-linux-gnu/libssl.so.1.1
/usr/local/lib/python3.11/site-packages/urllib3/connectionpool.py
/home/build/projects/application/source/components/navigation
C:\\Users\\Public\\Documents\\Report_2024_Q1_FinalVersion.xlsx
src/main/java/com/example/v2/OAuth2AuthorizationService.java
s3://backups-eu-west-1/db/dump_20240115_102345.sql.gz
/Users/jo/GitHub/PowerBIReports/Q3FY24Summary.pbix
10:23:05.123456
1705312800
4096-8192
IMG_20240115_102345.jpg
https://docs.example.com/en-US/guide/v2/getting-started?page=2&sort=asc
https://example.com/search?q=reset+password&utm_campaign=spring2024&country_code=DE
http://localhost:8080/@scope/name
Donaudampfschifffahrtsgesellschaftskapitän
Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz
Kraftfahrzeughaftpflichtversicherung
KRAFTFAHRZEUGHAFTPFLICHTVERSICHERUNG
arbeidsongeschiktheidsverzekering
AbstractSingletonProxyFactoryBean
java.lang.ArrayIndexOutOfBoundsException
getElementsByTagNameAndNamespace
ERR_SSL_VERSION_OR_CIPHER_MISMATCH
TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
checkout-service-7d9f8b6c5d-x2k4p
very-well-known-thing
std::vector and Face::add
127.0.0.1:8080
255.255.255.0
3.14159265358979
51.507351, -0.127758
1.234.567,89
€12 345 678
10485760 bytes
10 000 000
my password is incorrect
The password is case-sensitive.
Password: required
the password is 12 characters long
password=********
token=${API_TOKEN}
Unexpected token: identifier
max_tokens=4096
first pass: done
the secret is patience
Basic plan
pin 13
error code 500
look at this dot com boom
It's what you'd call "late", or `slow`, or “never”
identified by players
exit code -1073740791
Die Auftragsnummer ist A-2023-1142
secret = process.env.SIGNING_SECRET
RemoveOAuth2ScopesFromClientTable
could not refresh token: invalid_client
""".strip().split("\n")
