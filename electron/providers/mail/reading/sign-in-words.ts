/**
 * The vocabulary of sign-in mail, as patterns over folded text. Languages: English, German, Dutch, French, Spanish,
 * Portuguese, Italian, Swedish, Danish, Norwegian, Finnish, Polish, Czech, Turkish, Russian, Ukrainian, Indonesian,
 * Vietnamese, Arabic, Hebrew, Hindi, Thai, Japanese, Chinese and Korean.
 */
import { removeDiacritics } from './search-text.ts';

/** Each line holds alternatives that are separated by `|`. */
function compileWords(...lines: string[]): RegExp {
  return new RegExp(removeDiacritics(lines.join('|')), 'gu');
}

export const CODE = compileWords(
  String.raw`codes?\b|codigo|codice|\bko{1,2}d|kod(?:e|en)?\b|koodi|\bpin\b|\btoken\b|\bclave\b|\bma\b`,
  'код|رمز|كود|קוד|कोड|รหัส|コード|番号|码|碼|코드|번호',
);

/** A term that names a one-time secret without further context. */
export const ONE_TIME_SECRET = compileWords(
  String.raw`\b(?:otp|2fa|mfa|tan)\b|passcode|(?:one.?time|temporary|initial|new|single.use) (?:pass(?:word| ?phrase)|pin|key)`,
  'einmal.?(?:passwort|kennwort)|(?:temporäre|vorläufige|neue)s? (?:passwort|kennwort)|(?:tijdelijke?|eenmalige?) wachtwoord',
  'mot de passe (?:temporaire|provisoire|à usage unique)|(?:contraseña|senha|password) (?:temporal|temporária|temporanea|provis)',
  '(?:временный|одноразовый) пароль|ओटीपी|ワンタイム|仮パスワード|临时密码|动态密码|임시 비밀번호',
);

/** Words of `CODE` that name something other than a secret. */
export const OTHER_CODE = compileWords(
  String.raw`(?:error|status|diagnostic|response|reply|reason|exit|return|smtp|zip|postal|post|area|country|promo|promotional|discount|coupon|voucher|gift|source|product|tax|sort|swift|bank|dress|tracking|project|booking|qr|bar|uni|en|de)[ -]?codes?\b`,
  String.raw`\bcode (?:review|freeze|base|coverage|owners?|of conduct|postal|promo|d.erreur)|(?:codigo|codice) (?:postal|promo|de descuento|de seguimiento|sconto|fiscale|de rastre)`,
  '(?:fehler|rabatt|gutschein|quell|kortings)code|промокод|(?:電話|郵便|注文|会員|受付|見積|請求書)番号|エラーコード|优惠码|代码|号码|(?:전화|주문|우편) ?번호',
);

export const AUTHENTICATION = compileWords(
  String.raw`verif|authenti|\bsign(?:ing|ed)?.?(?:in|on|up)\b|\blog(?:ging|ged)?.?(?:in|on)\b|security|one.?time|single.use|two.(?:factor|step)|2.step`,
  String.raw`confirmation code|(?:access|recovery|backup|activation|authori[sz]ation|reset|launch|guard) codes?|confirm (?:your|this|that|it)|identi(?:ty|tà|té|dad|tät)|it.s (?:really )?you\b`,
  String.raw`bestätigungs|anmeld|anzumelden|sicherheits|einmal|zugangs|inlog|bevestigings|beveiligings|aanmeld`,
  'connexion|connecter|sécurité|usage unique|code de (?:confirmation|validation)|autoriz|autentic|seguridad|segurança|sicurezza|inici(?:o de|ar) sesión|de (?:acceso|acesso|confirma)|accesso|accedere|di conferma',
  'engångs|engangs|inloggning|logga in|logg inn|log ind|bekræft|bekreft|säkerhets|sikkerhe|vahvistus|kirjau|weryfik|logowan|zalog|jednoraz|ověř|přihl|doğrula|giriş|güvenlik',
  'подтвержден|вход|войти|провероч|одноразов|авториз|підтвердж|вхід|masuk|xác (?:minh|thực|nhận)|đăng nhập',
  'تحقق|تأكيد|الدخول|אימות|כניסה|सत्यापन|ยืนยัน|認証|確認コード|ログイン|サインイン|セキュリティ|验证|驗證|校验|登录|登入|인증|로그인|보안',
);

export const PASSWORD = compileWords(
  String.raw`pass(?:word|phrase|key)|passwort|kennwort|wachtwoord|mot de passe|contraseña|\bsenha|palavra.passe|lösenord|adgangskode|passord|salasan`,
  String.raw`\bhas[łl]|\bhesl|jelszó|şifre|parol[aă]|парол|κωδικ[οό][υύςσ] πρόσβασης|kata sandi|mật khẩu|كلمة (?:ال)?(?:مرور|سر)|סיסמ|पासवर्ड|รหัสผ่าน|パスワード|密码|密碼|비밀번호`,
);

export const RESET = compileWords(
  String.raw`reset|forgot|recover|\b(?:new|set|choose|create|change)\b|zurück|vergessen|\bneue|festlegen|opnieuw|herstel|vergeten|nieuw`,
  'réinitialis|oubli|nouveau|restablec|olvid|nueva|recuper|redefin|esquec|nova|reimpost|nuova|återställ|nulstil|tilbakestill|nollaa|palaut|vaihda',
  'nowe|zmian|obnov|sıfırla|yenile|сброс|восстанов|новый|скид|віднов|atur ulang|đặt lại|تعيين|איפוס|לאפס|रीसेट|รีเซ็ต|再設定|リセット|重置|重設|找回|재설정|초기화',
);

/** A term that names a sign-in link without further context. */
export const SIGN_IN_LINK = compileWords(
  String.raw`(?:magic|sign.?in|log.?in|one.?time|verification|activation|recovery) link|(?:verify|confirm) (?:your|this) (?:new )?(?:e-?mail|address|account|identity|sign.?in|log.?in)|(?:activate|recover|unlock) (?:your|my) account|approve (?:this |the |your )?(?:sign|log).?in`,
  '(?:anmelde|login|inlog|bestätigungs).?link|adresse (?:zu )?bestätigen|bestätigen? (?:sie ihre|deine) e-mail|lien (?:magique|de connexion)|confirmez votre adresse',
  '(?:enlace|link) (?:mágico|para entrar|de acceso|de acesso|di accesso)|(?:verifica|confirma) tu correo|ссылка для входа|ログイン用?(?:リンク|url)|登录链接|로그인 링크',
);

/** What sign-in mail says about its secret: that it expires, is private, or can be ignored if it was not requested. */
export const CAUTION = compileWords(
  String.raw`(?:did ?n.?t|did not|have ?n.?t|have not) (?:request|ask|try|attempt|initiate|make)|was(?:n.?t| not) you|if (?:this|that|it) (?:is|was) you|(?:do not|don.?t|never) (?:share|give|forward)|safely ignore|never ask (?:you )?for|only be used once`,
  String.raw`(?:expir|valid|g[üi]ltig|geldig|giltig|gyldig|valable|caduca|scade|läuft|verloopt|ważn|plat[ní]|works|good for|действ|истека|berlaku|hiệu lực)[^.\n]{0,30}\d ?(?:min|hour|stunde|uur|heure|hora|ore|мин|час|menit|phút)`,
  'nicht angefordert|niemandem|niet aangevraagd|pas (?:demandé|à l.origine)|ne (?:le )?(?:partagez|communiquez)|no (?:lo )?(?:has )?(?:solicit|compart)|não (?:solicit|compartilh|pediu)|non (?:hai richiesto|condivid)',
  'не запрашивали|никому|心当たり|分間?有効|有効期限|分钟内|分鐘內|请勿(?:泄露|告)|본인이 요청|분 (?:이내|동안)|paylaşmay',
);

/** Words that tell the reader to enter a value, or that it is theirs. */
export const INSTRUCTION = compileWords(
  String.raw`\b(?:your|enter|use|type|paste|gib|geben|ihr|dein|voer|votre|saisi\w+|entrez|introdu\w+|ingres\w+|digite|insira|inserisci|ange|wpisz)\b`,
  'введ|ваш|入力|输入|輸入|입력',
);
