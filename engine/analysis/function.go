package analysis

// FunctionWords are those that frame a question and say nothing of its subject. A small collection may lack
// them, or have them in one document, so counting cannot tell them from rare words.
type FunctionWords map[string]bool

// FunctionWordsOf gives a language's, or none if it has no list.
func FunctionWordsOf(language string) FunctionWords {
	words := FunctionWords{}
	for word := range Words(functionWords[language]) {
		words[string(Fold(word))] = true
	}
	return words
}

// Has takes one of [Words], with or without its accents.
func (f FunctionWords) Has(word []byte) bool { return f[string(Fold(word))] }

var functionWords = map[string]string{
	"english": `what which who whom whose when where why how whether many much
		a an the this that these those each every any some all both either another other such same own no not nor
		i me my we us our you your he him his she her it its they them their one someone anyone something anything
		am is are was were be been being do does did done doing have has had having
		can cannot could may might must shall should will would s t m d re ve ll don doesn didn isn aren
		about after as at before between by during for from in into of off on out over through to under up with without
		and or but if because so than then while also again else ever here there just now only too very more most please
		call called find get gets got give go goes happen happens help know let like look make makes made mean means
		name need needs say see show take takes tell use used uses using want best good kind kinds thing things type types way ways`,
	"german": `was wer wen wem wessen wann wo woher wohin warum wieso wie welche welcher welches welchen welchem viel viele
		der die das den dem des ein eine einen einem einer eines kein keine nicht
		ich mich mir mein meine wir uns unser du sie er es ihr man sich
		bin ist sind war waren sein wird werden wurde wurden habe hat haben hatte kann können muss soll gibt mache macht machen
		an auf aus bei für im in mit nach über um von vom vor zu zum zur und oder aber wenn dass als auch`,
	"french": `que qu quoi qui quand où pourquoi comment combien quel quelle quels quelles
		le la les l un une des du de d ce c cet cette ces ne n pas
		je j me m mon ma mes nous notre vous votre tu il elle ils elles on se s son sa ses y t
		suis est sont était être ai a ont avoir peut peux puis dois doit faut fait faire
		à au aux avec dans en par pour sans sur et ou mais si`,
	"spanish": `qué quién quiénes cuándo dónde cómo cuál cuáles cuanto cuanta cuantos cuantas
		el la los las lo un una unos unas este esta esto ese esa no yo me mi mis nos tú te se su sus le
		es son era fue ser está están hay ha han tengo tiene puedo puede debo hago hace hacer
		a al con de del en para por sin sobre y o pero si`,
	"italian": `che cosa chi quando dove perché come quale quali qual quanto quanta quanti quante
		il lo la i gli le l un uno una questo questa non io mi mio mia noi ci si suo sua
		è sono era essere ho ha hanno posso può devo faccio fa fare
		a al alla con da dal di del della dei in nel nella per su tra e o ma se`,
	"portuguese": `que quem quando onde como qual quais quanto quanta quantos quantas porque
		o a os as um uma este esta isso não eu me meu minha nós você se seu sua
		é são era foi ser está há tenho tem posso pode devo faço faz fazer
		ao com de do da dos das em no na para por sem sobre e ou mas`,
	"dutch": `wat wie wanneer waar waarom hoe welk welke hoeveel de het een dit dat deze die geen niet
		ik me mij mijn we wij ons je jij u hij zij ze er ben is zijn was wordt worden heb heeft hebben kan moet doe doen maak
		aan bij in met naar om op over te uit van voor en of maar als`,
	"russian": `что кто когда где куда откуда почему зачем как какой какая какое какие каких каком сколько чем
		это этот эта не ли я мне меня мой мы вы он она они его её их
		есть был была было были быть можно нужно надо делать сделать такое
		в во на с со к по о об от до из за для у при и или а но если`,
}
