import java.io.BufferedInputStream;
import java.util.Locale;
import java.util.Scanner;

/** The contest as it is usually solved in Java. */
public class Solve {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(new BufferedInputStream(System.in)).useLocale(Locale.ROOT);
        StringBuilder answers = new StringBuilder();
        for (int squares; (squares = input.nextInt()) != 0; ) {
            double turns = 1;
            for (int square = 1; square < squares; square++) turns = turns / input.nextDouble() + 1;
            answers.append(Math.round(turns)).append('\n');
        }
        System.out.print(answers);
    }
}
