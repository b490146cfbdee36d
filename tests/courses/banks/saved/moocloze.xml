<?xml version="1.0" encoding="UTF-8"?><quiz>
<question type="cloze">
    <name><text>Unit</text></name>
    <questiontext>
    <text><![CDATA[With weights 2 and 3 the sum is {1:NUMERICAL:=5.0:0.5} (\(\pm 0.5\)), so it {1:MULTICHOICE:=fires~rests} by the rule of {1:SHORTANSWER:=Hebb}.]]></text>
    </questiontext>
    <generalfeedback>
    <text><![CDATA[]]></text>
    </generalfeedback>
    <shuffleanswers>1</shuffleanswers>
</question>

</quiz>
